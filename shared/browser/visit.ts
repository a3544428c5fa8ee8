import type { Response } from "playwright";
import { z } from "zod";
import type { Pass } from "../../streams/scan-report.ts";
import {
  type Banner,
  MOST_EXCHANGES,
  MOST_LINKS,
  MOST_URL_LENGTH,
  type ScanWork,
  type visitParcel,
} from "../../streams/scan-work.ts";
import type { EgressProxy } from "../egress/proxy.ts";
import { Boundary, pageUrl, withHostOf } from "../scan/scope.ts";
import { clip } from "../scan/text.ts";
import { challengeIn } from "./challenge.ts";
import type { Collector } from "./collectors/collector.ts";
import { choose } from "./consent/choose.ts";
import { holds, look, refusalOn } from "./consent/look.ts";
import { readDetails, readOutline } from "./document.ts";
import { NAVIGATION_MS, navigate, type Setback } from "./navigation.ts";
import { type Observed, Observer } from "./observer.ts";
import { settle, stir, takeLeave } from "./settle.ts";
import type { Tab } from "./tab.ts";
import { isTopLevel } from "./traffic.ts";

const AT_ONCE_MS = 300;
const TIMER_HORIZON_MS = 10_000;
const AFTER_STIRRING_MS = 5000;
const LEAVING_MS = 2000;
const EXPLORING_MS = 20_000;

/** What the visits of one lease share. */
export interface Browsing {
  readonly tab: Tab;
  readonly work: ScanWork;
  readonly proxy: EgressProxy;
  readonly collectors: readonly Collector[];
  readonly reported: Set<string>;
  boundary: Boundary;
  /** The choice in force in this context. `unclear` follows a refusal that the page did not confirm. */
  choice: Pass | "unclear";
  /** A page that is known to ask, until it has been tried. */
  bannerUrl: string | undefined;
}

export type VisitResult = z.input<typeof visitParcel.schema> & { readonly screenshot?: Uint8Array | undefined };

/** One page: loads it, answers its banner as the round asks, wakes what waits, and reads what it did. */
export class PageVisit {
  readonly #browsing: Browsing;
  readonly #tab: Tab;
  readonly #url: string;
  readonly #ending = new AbortController();
  readonly #observed: Observed[] = [];
  readonly #links: string[] = [];
  readonly #problems: string[] = [];
  #observer: Observer;
  #response: Response | undefined;
  #banner: Banner | undefined;
  #asked = false;
  #screenshot: Uint8Array | undefined;

  constructor(browsing: Browsing, url: string) {
    const { tab, collectors, reported } = browsing;
    this.#browsing = browsing;
    this.#tab = tab;
    this.#url = url;
    this.#observer = new Observer(tab, collectors, reported);
    const onResponse = (response: Response): void => {
      const redirects = response.status() >= 300 && response.status() < 400 && response.status() !== 304;
      this.#response = isTopLevel(response.request()) && !redirects ? response : this.#response;
    };
    tab.page.on("response", onResponse);
    this.#ending.signal.addEventListener("abort", () => tab.page.off("response", onResponse));
    tab.onReport("link", z.string(), this.#ending.signal, (link) => this.#links.push(link));
  }

  async run(): Promise<VisitResult> {
    const { work } = this.#browsing;
    const setback = await this.#load();
    const arrived = setback === undefined || this.#tab.page.url() === this.#response?.url();
    const status = this.#response?.status();
    const finalUrl = (arrived && (pageUrl(this.#tab.page.url()) ?? pageUrl(this.#response?.url() ?? ""))) || this.#url;
    if (setback === undefined) {
      await this.#explore();
    }
    const keepDetails = work.extended && work.round === "crawl";
    const [outline, details] = await Promise.all([
      arrived ? readOutline(this.#tab) : undefined,
      arrived && keepDetails ? readDetails(this.#tab) : undefined,
      this.#endObservation(),
    ]);
    if (setback === undefined) {
      await this.#photograph();
    }
    this.#ending.abort();
    this.#tab.throwIfCrashed();

    const problems = [
      setback?.problem ?? [],
      this.#tab.hangs > 0 ? "A script kept the page busy, and was stopped." : [],
      this.#problems,
      this.#observed.flatMap(({ problems }) => problems),
    ];
    const links = this.#browsing.boundary.pagesAmong([...(outline?.links ?? []), ...this.#links]);
    const requests = this.#observed.flatMap(({ exchanges }) => exchanges).slice(0, MOST_EXCHANGES);
    return {
      visit: {
        url: this.#url,
        finalUrl:
          finalUrl.length > MOST_URL_LENGTH ? finalUrl.replace(/[?#].*/, "").slice(0, MOST_URL_LENGTH) : finalUrl,
        outcome: setback?.outcome ?? (this.#tab.usable ? "loaded" : "timed-out"),
        status,
        problem: clip([...new Set(problems.flat())].join(" "), 1000) || undefined,
        challenge: challengeIn(status ?? 0, this.#response?.headers() ?? {}, outline?.opening ?? ""),
        banner: this.#banner,
        observations: this.#observed.map(({ observation }) => observation),
        links: work.round === "crawl" ? links.slice(0, MOST_LINKS) : [],
        template: outline?.template ?? "",
        metadata: details?.metadata,
      },
      capture: details && { html: details.html, requests },
      screenshot: this.#screenshot,
    };
  }

  async #load(): Promise<Setback | undefined> {
    const { work, proxy } = this.#browsing;
    const tab = this.#tab;
    const deadline = Date.now() + NAVIGATION_MS;
    // The entry page is visited whatever the filters say, so the verifier must be able to follow it too.
    const isEntry = work.entry !== undefined || !this.#browsing.boundary.admits(this.#url);
    const inScope = (url: string): boolean => this.#browsing.boundary[isEntry ? "isOnSite" : "admits"](url);
    tab.mayNavigate = work.entry === undefined ? inScope : () => true;
    const setback = await navigate(tab, this.#url, proxy);
    if (setback === undefined) {
      await settle(tab, { horizonMs: AT_ONCE_MS, stay: false }, deadline);
    }
    if (work.entry !== undefined && setback === undefined) {
      // A page with nothing else to offer may be counting down to the real site.
      if (
        await holds(
          tab,
          "document.links.length <= 1 && /location\\b|http-equiv=.refresh/i.test(document.documentElement.outerHTML)",
        )
      ) {
        await settle(tab, { horizonMs: TIMER_HORIZON_MS, stay: false }, Math.min(deadline, Date.now() + 5000));
      }
      this.#browsing.boundary = new Boundary(withHostOf(work.scope, pageUrl(tab.page.url()) ?? this.#url));
      tab.mayNavigate = inScope;
    }
    const stillLoading = Date.now() >= deadline && (await holds(tab, "document.readyState === 'loading'"));
    const problem = `It was still loading after ${NAVIGATION_MS / 1000} s.`;
    return setback ?? (stillLoading ? { outcome: "timed-out", problem } : undefined);
  }

  async #explore(): Promise<void> {
    const undecided = this.#browsing.choice === "no-choice";
    await this.#wake();
    // Some sites decide on the server, and act on a choice only from the next page load.
    if (undecided && this.#banner?.confirmed !== undefined && this.#tab.usable) {
      await this.#tab.page.reload({ waitUntil: "commit", timeout: NAVIGATION_MS }).catch(() => undefined);
      await settle(this.#tab, { horizonMs: AT_ONCE_MS, stay: false }, Date.now() + NAVIGATION_MS);
      this.#asked = false;
      await this.#wake();
    }
    await takeLeave(this.#tab, Date.now() + LEAVING_MS);
  }

  /** Lets timers run, then stirs the page, watching for a banner throughout. An answer starts it over. */
  async #wake(): Promise<void> {
    const tab = this.#tab;
    await this.#answerBanner(false);
    const deadline = Date.now() + EXPLORING_MS;
    let met = false;
    const meet = async (): Promise<boolean> => {
      met = await this.#answerBanner(false);
      return met;
    };
    const expected = !this.#asked && this.#browsing.choice === "no-choice" && this.#browsing.work.round !== "no-choice";
    const active = await settle(
      tab,
      { horizonMs: TIMER_HORIZON_MS, stay: true },
      deadline,
      expected ? meet : undefined,
    );
    if (met || (active && (await meet()))) {
      return this.#wake();
    }
    for (let again = true, times = 0; again && times < 2; times += 1) {
      await stir(tab);
      again = await settle(tab, { horizonMs: AFTER_STIRRING_MS, stay: true }, deadline);
    }
    if (Date.now() >= deadline) {
      this.#problems.push(`It was still at work after ${EXPLORING_MS / 1000} s.`);
    }
    if (await this.#answerBanner(true)) {
      return this.#wake();
    }
  }

  /** Tells whether it met a banner. A platform whose banner has not shown is answered only on the `lastChance`. */
  async #answerBanner(lastChance: boolean): Promise<boolean> {
    const browsing = this.#browsing;
    if (this.#asked || browsing.work.round === "no-choice") {
      return false;
    }
    const sight = await look(this.#tab);
    const visible = sight.frame !== undefined;
    if (!visible && !(lastChance && sight.platform !== undefined)) {
      return false;
    }
    const answered = sight.platform !== undefined && (await holds(this.#tab, sight.platform.answered));
    const undecided = browsing.choice === "no-choice";
    // Once a choice is made, a box in the page's flow is a placeholder or a settings form. A banner may come back.
    const isLeftover = !undecided && !sight.floating && refusalOn(sight.buttons) !== "offered";
    if (isLeftover || (answered && !(undecided && visible))) {
      return false;
    }
    this.#asked = true;
    const accept = browsing.work.round === "crawl";
    const wanted = accept ? "accepted" : "rejected";
    if (undecided) {
      await this.#photograph();
      await this.#endObservation();
      this.#observer = new Observer(this.#tab, browsing.collectors, browsing.reported);
    }
    const { platform, attempted, confirmed } = await choose(this.#tab, sight, accept);
    if (confirmed || (attempted && undecided)) {
      browsing.choice = confirmed || accept ? wanted : "unclear";
    }
    this.#banner ??= {
      platform: clip(platform, 100),
      refusal: refusalOn(sight.buttons),
      buttons: sight.buttons.slice(0, 20).map(({ label }) => clip(label, 100)),
      confirmed: confirmed ? wanted : undefined,
    };
    return true;
  }

  async #endObservation(): Promise<void> {
    const { choice } = this.#browsing;
    const observed = await this.#observer.finish(choice === "unclear" ? "rejected" : choice);
    if (choice !== "unclear") {
      this.#observed.push(observed);
    }
  }

  async #photograph(): Promise<void> {
    if (this.#browsing.work.entry?.screenshot && this.#screenshot === undefined && this.#tab.usable) {
      await this.#tab.evaluate(this.#tab.top, "scrollTo({ top: 0, behavior: 'instant' })", z.unknown());
      const shot = this.#tab.page.screenshot({ animations: "disabled", caret: "initial", timeout: 15_000 });
      this.#screenshot = await shot.catch(() => undefined);
    }
  }
}
