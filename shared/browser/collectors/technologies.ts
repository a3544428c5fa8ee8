export interface Technology {
  /** In the generator tag, or the `Server` or `X-Powered-By` header. */
  readonly announced?: RegExp;
  /** In the address of something that the page loads. */
  readonly loads?: RegExp;
  readonly global?: string;
  readonly selector?: string;
}

export const technologies: Readonly<Record<string, Technology>> = {
  wordpress: {
    announced: /wordpress/i,
    loads: /\/wp-(content|includes)\//,
    selector: 'link[rel="https://api.w.org/"]',
  },
  woocommerce: { announced: /woocommerce/i, loads: /\/plugins\/woocommerce\// },
  elementor: { announced: /elementor/i, loads: /\/plugins\/elementor\// },
  drupal: { announced: /drupal/i, global: "Drupal", selector: "[data-drupal-selector]" },
  joomla: { announced: /joomla/i, global: "Joomla" },
  typo3: { announced: /typo3/i, loads: /\/typo3(conf|temp)\// },
  ghost: { announced: /\bghost \d/i },
  hugo: { announced: /\bhugo \d/i },
  jekyll: { announced: /jekyll/i },
  shopify: { loads: /cdn\.shopify\.com|\/cdn\/shop\//, global: "Shopify" },
  magento: { announced: /magento/i, selector: 'script[type="text/x-magento-init"]' },
  prestashop: { announced: /prestashop/i, global: "prestashop" },
  shopware: { announced: /shopware/i, loads: /\/bundles\/storefront\// },
  bigcommerce: { loads: /cdn\d*\.bigcommerce\.com/ },
  wix: { announced: /wix\.com/i, loads: /static\.parastorage\.com/ },
  squarespace: { announced: /squarespace/i, loads: /\/\/(static1|assets)\.squarespace\.com/ },
  webflow: { announced: /webflow/i, selector: "html[data-wf-site]" },
  hubspot: { announced: /hubspot/i, loads: /\.hs-scripts\.com/ },
  "adobe-experience-manager": { loads: /\/etc\.clientlibs\// },
  nextjs: { announced: /next\.js/i, loads: /\/_next\/static\//, selector: "#__NEXT_DATA__" },
  nuxt: { loads: /\/_nuxt\//, global: "__NUXT__" },
  gatsby: { announced: /gatsby/i, selector: "#___gatsby" },
  astro: { announced: /\bastro v/i, selector: "astro-island" },
  svelte: { loads: /\/_app\/immutable\//, global: "__svelte" },
  react: { loads: /\/react-dom[\w.-]*\.js/, global: "React", selector: "[data-reactroot], #__next, #___gatsby" },
  vue: { global: "__VUE__", selector: "[data-v-app]", loads: /\/vue(\.global|\.min)[\w.]*\.js/ },
  angular: { selector: "[ng-version]" },
  jquery: { global: "jQuery" },
  bootstrap: { loads: /\/bootstrap(\.bundle)?(\.min)?\.(css|js)/ },
  php: { announced: /\bphp\b/i },
  "asp.net": { announced: /asp\.net/i, selector: "#__VIEWSTATE" },
  express: { announced: /^express$/im },
  nginx: { announced: /nginx/i },
  apache: { announced: /^apache/im },
  iis: { announced: /microsoft-iis/i },
  cloudflare: { announced: /^cloudflare$/im },
  vercel: { announced: /^vercel$/im },
  netlify: { announced: /^netlify$/im },
  "google-tag-manager": { loads: /\/gtm\.js\?/ },
  "google-analytics": { loads: /\/gtag\/js\?id=(G|UA)-|google-analytics\.com\/|\/g\/collect\?/ },
  "meta-pixel": { loads: /\/fbevents\.js/ },
  matomo: { loads: /\/(matomo|piwik)\.(js|php)/ },
  mixpanel: { loads: /mixpanel[\w.-]*\.js/ },
  posthog: { loads: /\.posthog\.com\//, global: "posthog" },
  segment: { loads: /cdn\.segment\.com\// },
  hotjar: { loads: /\.hotjar\.com\// },
  recaptcha: { loads: /\/recaptcha\/(api|enterprise)\.js/ },
  stripe: { loads: /js\.stripe\.com\// },
  youtube: { loads: /youtube(-nocookie)?\.com\/embed\// },
};
