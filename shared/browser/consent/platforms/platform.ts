/** A consent platform's own API, as expressions to evaluate in the page. One that throws counts as false. */
export interface Platform {
  readonly name: string;
  /** True once the API can be called. */
  readonly ready: string;
  readonly accept: string;
  readonly reject: string;
  /** True once the platform's own record shows a choice. */
  readonly answered: string;
  /** True while it allows something optional, which shows that a refusal did not take. */
  readonly granted?: string;
}
