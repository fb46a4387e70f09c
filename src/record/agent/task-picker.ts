import type { Task } from "../../model/agent/task.js";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Draws tasks by weight, evenly rather than by chance, so that each has its share in every window. */
export class TaskPicker {
  #tasks: Task[] = [];
  #total = 0;

  constructor(private position: number) {}

  set tasks(tasks: Task[]) {
    this.#tasks = tasks;
    this.#total = tasks.reduce((sum, { weight }) => sum + weight, 0);
  }

  next(): Task | undefined {
    this.position = (this.position + GOLDEN_RATIO) % 1;
    let rest = this.position * this.#total;
    for (const task of this.#tasks) {
      rest -= task.weight;
      if (rest < 0) return task;
    }
    return undefined;
  }
}
