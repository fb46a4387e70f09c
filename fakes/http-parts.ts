// What a user's fault may put in the head of a reply, so that Node and `fetch` can both carry it.
import { z } from "zod";

export const status = z.int().min(200).max(599);
export const BODILESS = [204, 205, 304];

export const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a legal name for a header")
  .toLowerCase();

export const headerValue = z.string().regex(/^[\t -~\x80-\xff]*$/, "a header holds one line of Latin-1 text");
