// @ts-check
import { stylesheet } from "../../../nngp_dashboard/static/page/dom.js";

export { editor } from "./stack.js";

await stylesheet(new URL("stack.css", import.meta.url));
