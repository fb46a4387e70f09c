export const FENCE = /^ *```(\w*).*\n([\s\S]*?)^ *```$/gm;

/** The links and images of a page, outside its code, that name no scheme. */
export function relativeLinks(text) {
  const prose = text.replace(FENCE, "").replace(/`[^`\n]+`/g, "");
  return [...prose.matchAll(/\]\((?!\w+:)([^)\s]+)/g)].map(([, link]) => {
    const [path, anchor] = link.split("#");
    return { path: decodeURI(path), anchor };
  });
}
