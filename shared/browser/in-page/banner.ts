import type { Role, Wording } from "../consent/wording.ts";
import type { Bridge } from "./bridge.ts";

/** Finds a consent banner by its visible words and buttons, in this frame and its shadow roots, and presses them. */
export function installBannerFinder(bridge: Bridge, wording: Wording): void {
  interface Control {
    readonly element: HTMLElement;
    readonly label: string;
    readonly role: Role | "other";
  }
  const CONTROLS = "button, a, [role=button], [onclick], input[type=button], input[type=submit]";
  const SWITCHES = "input[type=checkbox], [role=switch], [role=checkbox]";
  const LINK = "a[href]:not([href='#'], [href^='javascript:'])";
  const LONGEST_BANNER = 6000;
  const shadows = new WeakMap<Element, ShadowRoot>();
  const listeners = new WeakSet<Element>();
  let shownBeforeSettings = new Set<Element>();

  bridge.intercept<Element>(Element.prototype, "attachShadow", (proceed, host, args) => {
    const root = proceed(...args);
    if (root instanceof ShadowRoot) {
      shadows.set(host, root);
    }
    return root;
  });

  bridge.intercept(EventTarget.prototype, "addEventListener", (proceed, target, args) => {
    if (args[0] === "click" && target instanceof Element) {
      listeners.add(target);
    }
    return proceed(...args);
  });

  const says = (pattern: string, text: string): boolean => new RegExp(pattern).test(text);
  const shadowOf = (element: Element): ShadowRoot | null => shadows.get(element) ?? element.shadowRoot;
  const parentOf = (element: Element): Element | null =>
    element.assignedSlot ??
    (element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement);

  function plain(text: string): string {
    const unaccented = text.normalize("NFD").replace(/[\p{M}'’]/gu, "");
    return unaccented
      .toLowerCase()
      .replace(/[^\p{L}\d×✕✖]+/gu, " ")
      .trim();
  }

  function within(root: Element | ShadowRoot): Element[] {
    const elements = [...(root instanceof Element ? [root] : []), ...root.querySelectorAll("*")];
    return elements.flatMap((element) => {
      const shadow = shadowOf(element);
      return shadow === null ? [element] : [element, ...within(shadow)];
    });
  }

  function ancestors(element: Element): Element[] {
    const parent = parentOf(element);
    const isPage = parent === document.documentElement || (parent === document.body && window === window.top);
    return parent === null || isPage ? [] : [parent, ...ancestors(parent)];
  }

  // Opacity and position are left out, since a banner may be fading or sliding in.
  function isShown(element: Element): boolean {
    return element.checkVisibility({ visibilityProperty: true }) && element.getBoundingClientRect().height > 1;
  }

  function isFadedOut(element: Element): boolean {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    const outside = top >= innerHeight || bottom <= 0 || left >= innerWidth || right <= 0;
    const { opacity, position } = getComputedStyle(element);
    const moving = element.getAnimations().some(({ playState }) => playState === "running");
    return !moving && (opacity === "0" || (position === "fixed" && outside && bottom > top));
  }

  function floats(element: Element): boolean {
    const isFramed = element === document.body;
    const isDialog = element.matches("dialog, [role*=dialog], [aria-modal=true]");
    return isFramed || isDialog || /fixed|sticky/.test(getComputedStyle(element).position);
  }

  function isOverlay(element: Element): boolean {
    return (
      floats(element) ||
      /cookie|consent|gdpr/i.test(`${element.id} ${element.getAttribute("class")} ${element.localName}`)
    );
  }

  function proseOf(container: Element): string {
    const prose = within(container).filter(
      (element) => !element.closest("button, a, script, style") && isShown(element),
    );
    const nodes = prose.flatMap((element) => [...element.childNodes, ...(shadowOf(element)?.childNodes ?? [])]);
    return nodes.map((node) => (node instanceof Text ? node.data : "")).join(" ");
  }

  function asControl(element: Element): Control[] {
    const declared = element.matches(CONTROLS);
    if (!(element instanceof HTMLElement) || (!declared && element.childElementCount > 0)) {
      return [];
    }
    const text = element instanceof HTMLInputElement ? element.value : element.textContent?.trim();
    const label = (text || element.getAttribute("aria-label") || element.title).replace(/\s+/g, " ");
    if (label === "" || label.length > 70 || (!declared && element.closest(`${CONTROLS}, label, script, style`))) {
      return [];
    }
    const role = roleOf(label);
    const wrappers = (): Element[] => ancestors(element).filter(({ textContent }) => textContent?.trim() === text);
    const pressable = declared || (role !== "other" && [element, ...wrappers()].some(looksPressable));
    return pressable && isShown(element) ? [{ element, label, role }] : [];
  }

  function roleOf(label: string): Control["role"] {
    const words = plain(label);
    return wording.roles.find(([, pattern]) => says(pattern, words))?.[0] ?? "other";
  }

  function looksPressable(element: Element): boolean {
    const marks = [element.localName, ...[...element.attributes].map(({ name, value }) => `${name}=${value}`)];
    return (
      listeners.has(element) ||
      (element instanceof HTMLElement && element.onclick !== null) ||
      getComputedStyle(element).cursor === "pointer" ||
      /btn|button|accept|reject|decline|deny|tabindex|data-(action|choice|consent)/i.test(marks.join(" "))
    );
  }

  function asksAboutTracking(container: Element, label: string, mostProse: number): boolean {
    const prose = plain(proseOf(container));
    const isForm = within(container).some((part) => part.matches("input[type=email], input[type=password], textarea"));
    const isOtherBusiness = says(wording.otherBusiness, `${prose} ${label}`) && !says(wording.purposes, prose);
    const onTopic = says(wording.cookies, label) || (says(wording.topic, prose) && !isOtherBusiness);
    return onTopic && prose.length < mostProse && !isForm;
  }

  function bannerAround({ element, label, role }: Control): Element | undefined {
    const chain = ancestors(element).filter((ancestor) => ancestor.querySelectorAll("*").length < 1500);
    const overlays = chain.filter(isOverlay);
    if ([element, ...chain].some(isFadedOut)) {
      return undefined;
    }
    if (overlays.length > 0) {
      // The outermost may be the whole application's shell.
      return overlays.reverse().find((overlay) => asksAboutTracking(overlay, plain(label), LONGEST_BANNER));
    }
    const box = chain.slice(0, 3).find((near) => says(wording.cookies, plain(proseOf(near))));
    const mayBeNavigation = role === "acknowledge" || element.matches(LINK);
    return box !== undefined && !mayBeNavigation && asksAboutTracking(box, plain(label), 1000) ? box : undefined;
  }

  /** The banner's controls, and whether there is one in words that are not understood. */
  function find(): { controls: Control[]; hinted: boolean; floating: boolean } {
    const elements = document.body === null || innerHeight < 20 ? [] : within(document.body);
    const texts = [document.body, ...elements.map(shadowOf)].map((root) => root?.textContent ?? "");
    const mentioned = elements.length > 0 && texts.some((text) => new RegExp(wording.topic, "i").test(plain(text)));
    const controls = mentioned ? elements.flatMap(asControl) : [];
    const answers = controls.filter(({ role }) => ["accept", "reject", "save", "acknowledge"].includes(role));
    const banners = [...new Set(answers.slice(0, 50).flatMap((control) => bannerAround(control) ?? []))];
    // A blocked video's placeholder also asks for consent, so a box that floats comes first.
    const floating = banners.find((candidate) => within(candidate).some(floats));
    const banner = floating ?? banners[0];
    if (banner !== undefined) {
      const parts = new Set(within(banner));
      return {
        controls: controls.filter(({ element }) => parts.has(element)),
        hinted: true,
        floating: floating !== undefined,
      };
    }
    const buttons = controls.filter(({ element, role }) => role === "other" && !element.matches(LINK));
    const hinted = buttons.slice(-30).some((control) => {
      const box = ancestors(control.element).some(floats) ? bannerAround(control) : undefined;
      const prose = box === undefined ? "" : plain(proseOf(box));
      return prose.length > 30 && says(wording.cookies, prose);
    });
    return { controls: [], hinted, floating: hinted };
  }

  function setSwitches(button: Element, on: boolean): void {
    const holder = ancestors(button).find((ancestor) => within(ancestor).some((part) => part.matches(SWITCHES)));
    for (const part of holder === undefined ? [] : within(holder)) {
      if (
        part instanceof HTMLElement &&
        part.matches(SWITCHES) &&
        part.matches(":checked, [aria-checked=true]") !== on
      ) {
        part.click();
      }
    }
  }

  const everyControl = (): Control[] => (document.body === null ? [] : within(document.body).flatMap(asControl));

  bridge.calls.banner = () => {
    const { controls, hinted, floating } = find();
    return {
      hinted,
      floating,
      buttons: controls.map(({ label, role, element }) => ({ label, role, link: element.matches(LINK) })),
    };
  };

  /** Where a banner's answers are links, shown or not: to crawl one would be to make that choice. */
  bridge.calls.answerLinks = (): string[] => {
    const isNotice = ({ textContent: text }: Element): boolean =>
      text !== null && text.length < 1000 && says(wording.cookies, plain(text)) && says(wording.purposes, plain(text));
    const mentioned = says(wording.cookies, document.body?.textContent?.toLowerCase() ?? "");
    return [...(mentioned ? document.links : [])]
      .filter(
        (link) => /accept|reject/.test(roleOf(link.textContent ?? "")) && ancestors(link).slice(0, 3).some(isNotice),
      )
      .map(({ href }) => href);
  };

  /** With `focusOnly`, the scan then presses Enter, for a button that ignores a scripted click. */
  bridge.calls.press = (role: Role, { accept = false, secondLayer = false, focusOnly = false }): boolean => {
    const controls = secondLayer
      ? everyControl().filter(({ element }) => !shownBeforeSettings.has(element))
      : find().controls;
    const fitting = controls.filter((control) => control.role === role);
    const rank = ({ element, label }: Control): number =>
      Number(says(wording.everything, plain(label))) + 2 * Number(!element.matches(LINK));
    const button = fitting.sort((a, b) => rank(b) - rank(a))[0]?.element;
    if (button === undefined) {
      return false;
    }
    if (role === "settings") {
      shownBeforeSettings = new Set(everyControl().map(({ element }) => element));
    } else if (role === "save") {
      setSwitches(button, accept);
    }
    button.focus();
    if (!focusOnly) {
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
        button.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
      }
      button.click();
    }
    return !focusOnly || button.matches(":focus");
  };
}
