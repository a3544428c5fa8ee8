import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { url, launchOptions, packages } = JSON.parse(process.argv[2]);
const { chromium } = createRequire(packages)("playwright");
const { scan } = await import(pathToFileURL(`${packages}node_modules/@slashgear/gdpr-cookie-scanner/dist/index.js`));

// It has no option for the browser's path.
const launch = chromium.launch.bind(chromium);
chromium.launch = (own) => launch({ ...own, ...launchOptions, args: [...own.args, ...launchOptions.args] });

const { duration, cookiesAfterAccept, errors } = await scan(url);
console.log(JSON.stringify({ seconds: duration / 1000, accepted: cookiesAfterAccept.map(({ name }) => name), errors }));
