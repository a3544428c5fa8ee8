export const roles = ["reject", "save", "settings", "accept", "acknowledge", "information"] as const;
export type Role = (typeof roles)[number];

/** Regular expressions' sources, for text in lower case with no accents, apostrophes or punctuation. */
export interface Wording {
  /** The first that fits a button's label gives its role, so "accept only necessary" is a refusal. */
  readonly roles: readonly (readonly [Role, string])[];
  readonly cookies: string;
  readonly topic: string;
  /** What else a page asks visitors to accept. */
  readonly otherBusiness: string;
  /** What shows that a box is about tracking, even if it also names other business. */
  readonly purposes: string;
  readonly everything: string;
}

const languages: Record<string, Record<Role, string>> = {
  english: {
    reject:
      "reject|decline|refuse|deny|disagree|disallow|opt out|(do not|dont|without) (accept|agree|allow|consent|track)|" +
      "(without|no) cookies|no thank|rather not|no$|(disable|block|turn off) (all|cookies)|" +
      "(?<!non )(necessary|essentials?|required|functional)( cookies)?( only)?$|" +
      "(only|just) .*(necessary|essential|required|functional)",
    save: "save|confirm|(accept|allow) (my |the )?(select|choice)",
    settings: "settings|manage|customi[sz]e|preferences|options|choose|configure|adjust|purposes|choices",
    accept: "accept(?!able)|allow\\b|agree(?!ment)|consent$|enable|yes|sure$",
    acknowledge: "ok\\b|okay|got it|underst(an|oo)d|continue$|fine|sounds good|dismiss",
    information: "more|policy|privacy|notice|statement|details|terms|imprint|about|powered by|close|cookies?$|[x×✕✖]$",
  },
  italian: {
    reject:
      "rifiut|neg[ao]\\b|non (accett|acconsent|consent|sono)|nessun cookie|senza (accettare|cookie)|no grazie|sol(o|tanto) .*(necessar|essenzial|tecnic)|(?<!non )(necessari|essenziali|tecnici)$",
    save: "salva|conferma|(accetta|consenti) (i |la )?selezion",
    settings: "impostazioni|gestisci|personalizza|preferenze|opzioni|scegli",
    accept: "accett|acconsent|consenti\\b|daccordo|si\\b",
    acknowledge: "capito|va bene|continua$|prosegui$",
    information: "informativa|informazioni|di piu|dettagli|chiudi",
  },
  german: {
    reject:
      "ablehn|lehne|verweiger|widersprech|nicht (akzept|zu$|zustimm|zulass|einverst|erlaub)|keine cookies|ohne (zustimm|einwillig|cookies|zu akzept|akzept)|nein|(?<!nicht )(notwendig|essen[zt]iell|erforderlich)|nur technisch",
    save: "speichern|bestatigen|auswahl",
    settings: "einstellungen|verwalten|anpassen|konfigurieren|optionen|individuell",
    accept: "akzeptier|zustimm|stimme .*zu|annehm|zulassen|erlauben|einverstanden|einwilligen|ja\\b",
    acknowledge: "verstanden|alles klar|in ordnung|weiter$",
    information: "datenschutz|impressum|mehr|richtlinie|schlie(ß|ss)en",
  },
  french: {
    reject:
      "refus|rejet|interdire|sans (accepter|consentir|cookies)|naccepte pas|pas daccord|non merci|non$|(uniquement|seulement|que) .*(necessaire|essentiel)|(?<!non )(necessaire|essentiel)s?( uniquement| seulement)?$",
    save: "enregistrer|sauvegarder|valider|(accepter|autoriser) la selection",
    settings: "parametr|gerer|personnalis|reglages|choisi",
    accept: "j?accepte|j?autorise|consens$|daccord|oui\\b",
    acknowledge: "compris|continuer$",
    information: "savoir plus|politique|mentions|fermer",
  },
  spanish: {
    reject:
      "rechaz|deneg|declinar|no (acept|permit|estoy|consient)|sin (aceptar|cookies)|no gracias|(solo|unicamente) .*(necesari|esencial|tecnic|imprescindible)|(?<!no )(necesari[ao]s|esenciales)$",
    save: "guardar|(aceptar|permitir) (la )?seleccion",
    settings: "configura|ajustes|gestionar|personalizar|preferencias|opciones|administrar",
    accept: "acept|permitir|de acuerdo|consiento",
    acknowledge: "entendido|entiendo|vale$|continuar$",
    information: "informacion|politica|leer mas|saber mas|aviso|cerrar",
  },
};

// Banners in these further languages are noticed, and left to autoconsent.
const cookies = "cookie|kakor|evaste|cerez|ciastecz|\\bsutik|slapuk|sikdat|kupsis|kolacic|piskotk|бисквитк|куки";

const everything = "\\b(all|tutt[io]|allen?|alles|tout|tous|tod[oa]s?)\\b";

function wordsFor(role: Role): string {
  const alternatives = Object.values(languages).map((language) => language[role]);
  return `(^| )(${alternatives.join("|")})`;
}

export const wording: Wording = {
  roles: [
    ["reject", wordsFor("reject")],
    // "Accept all and save" saves no selection.
    ["accept", `^(?=.*${everything}).*${wordsFor("accept")}`],
    ...roles.slice(1).map((role): [Role, string] => [role, wordsFor(role)]),
  ],
  cookies,
  topic:
    `${cookies}|tracking|tracker|traceur|tracciament|rastreo|consent|consenso|einwilligung|analytics|` +
    "your privacy|tua privacy|ihre privatsphare|votre vie privee|[ts]u privacidad",
  otherBusiness:
    "\\b(terms|termini|condi[tzc]ion|agb|\\w*bedingungen|newsletter|invit|einladung|offer|offre|oferta|angebot|order|ordine|" +
    "bestell|commande|pedido|recipe|ricett|rezept|recette|receta|bak(e|ing)|chocolat|cioccolat|schoko|18\\b)",
  purposes:
    "\\b(us(e[sd]?|ing|a|iamo|amos|o)|utili[sz]\\w+|verwend\\w+|nutz\\w+|set[sz]?\\w*) ((?!(no|keine) )\\w+ ){0,3}cookie|" +
    "(accept|allow) (all )?cookies|cookies? (policy|settings|to|for|per|pour|para|um)\\b|tracking|tracker|traceur|" +
    "analy[szt]|statisti|estadisti|advertis|pub+lici|werbung|personali|experien|esperienz|third part",
  everything,
};
