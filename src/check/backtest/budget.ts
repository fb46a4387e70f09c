import { countUpTo } from "../../base/count-up-to.js";
import type { Budget } from "../../setup/config/backtest.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import { URGENCIES } from "../judge/alerts.js";
import type { Status } from "../judge/check-result.js";
import { type Message, newsOf, type Outcome } from "./outcome.js";

export interface BudgetResult extends Pick<Budget, "per" | "receiver"> {
  status: Status;
  urgency: Urgency;
  most: number;
  /** The messages in the worst stretch, which begins at `from`. */
  count: number;
  from: number | undefined;
  /** Counted only if no message has this urgency: those with none, whose labels the config may not know. */
  unclassed: number;
}

function worstStretch(messages: Message[], per = Number.POSITIVE_INFINITY): Pick<BudgetResult, "count" | "from"> {
  const times = messages.map(({ at }) => at);
  return times.reduce<Pick<BudgetResult, "count" | "from">>(
    (worst, from, i) => {
      const count = countUpTo(times, from + per - 1) - i;
      return count > worst.count ? { count, from } : worst;
    },
    { count: 0, from: undefined },
  );
}

/** A budget fails only on messages that are beyond doubt, and passes only on a history with no blind spot. */
export function judgeBudgets(budgets: readonly Budget[], outcome: Outcome): BudgetResult[] {
  return budgets.flatMap(({ per, receiver, ...budget }) =>
    URGENCIES.flatMap((urgency) => {
      const most = budget[`${urgency}s`];
      if (most === undefined) return [];
      const messages = newsOf(outcome, urgency, receiver);
      const certain = messages.filter(({ news }) => news.some(({ isDoubtful }) => !isDoubtful));
      const others = outcome.messages.filter(
        (one) => one.news.length > 0 && one.urgency === undefined && (receiver ?? one.receiver) === one.receiver,
      );
      const unclassed = messages.length === 0 ? others.length : 0;
      const isKnown = outcome.replay.blindSpots.length === 0 && unclassed <= most;
      const status = worstStretch(certain, per).count > most ? "fail" : isKnown ? "pass" : "unknown";
      return [{ status, urgency, most, per, receiver, unclassed, ...worstStretch(messages, per) }];
    }),
  );
}
