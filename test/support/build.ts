// End-to-end tests and worker threads run the built code, so it must be as new as the source.
export { build as setup } from "../../deploy/setup/checkout.js";
