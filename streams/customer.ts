import { z } from "zod";

/** A customer as `shared/roster` normalises one. These are roster values: outside memory they are always sealed. */
export const customer = z.object({
  id: z.string().min(1).max(200),
  firstName: z.string().optional(),
  lastName: z.string().optional(),
  /** The whole name, in either order, where the roster does not give its parts. */
  name: z.string().optional(),
  /** In lower case. */
  emails: z.array(z.string()),
  /** In E.164 form, such as `+393331234567`. */
  phones: z.array(z.string()),
  /** In capitals with no spaces, as are tax codes. */
  ibans: z.array(z.string()),
  taxCodes: z.array(z.string()),
});
export type Customer = z.infer<typeof customer>;
