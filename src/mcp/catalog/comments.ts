import { isCollection, isMap, isNode, isPair, isScalar, isSeq, type Node, visit } from "yaml";

/**
 * Copies every comment from a YAML node to its successor. A comment on something that is gone moves to what held it,
 * because a person wrote it and only a person should delete it.
 */
export function carryComments(from: unknown, to: Node): void {
  if (!isNode(from)) return;
  const [predecessors, successors] = [childrenOf(from), childrenOf(to)];
  // A comment above a collection's first child is held by the collection, but is about that child.
  const [first] = predecessors.values();
  const lead = isSeq(from) && !from.flow && first ? first[0]! : undefined;
  if (lead) lead.commentBefore = joined(from.commentBefore, lead.commentBefore);
  else to.commentBefore = joined(to.commentBefore, from.commentBefore);
  const isInline = isScalar(to) || (isCollection(to) && to.flow);
  const wasInline = !isCollection(from) || from.flow;
  if (wasInline && !isInline) to.commentBefore = joined(to.commentBefore, from.comment);
  else to.comment = joined(to.comment, from.comment);
  for (const [name, nodes] of predecessors) {
    const heirs = successors.get(name);
    if (heirs) for (const [index, node] of nodes.entries()) carryComments(node, heirs[index] ?? heirs[0]!);
    else to.comment = joined(to.comment, ...nodes.flatMap(commentsIn));
  }
}

/** A mapping's keys and values by key, and a list's items by what names them. */
function childrenOf(node: Node): Map<string, Node[]> {
  const children = new Map<string, Node[]>();
  for (const item of isCollection(node) ? node.items : []) {
    const naming = isMap(item) ? (item.get("uri") ?? item.get("uriTemplate") ?? item.get("name")) : undefined;
    let name = String(isPair(item) ? item.key : (naming ?? (isScalar(item) ? item.value : "")));
    if (children.has(name)) name += ` ${children.size}`;
    children.set(name, (isPair(item) ? [item.key, item.value] : [item]).filter(isNode));
  }
  return children;
}

function commentsIn(node: Node): (string | null | undefined)[] {
  const comments: (string | null | undefined)[] = [];
  visit(node, { Node: (_, inner) => void comments.push(inner.commentBefore, inner.comment) });
  return comments;
}

function joined(...comments: (string | null | undefined)[]): string | undefined {
  return (
    comments
      .map((comment) => comment?.trimEnd())
      .filter(Boolean)
      .join("\n") || undefined
  );
}
