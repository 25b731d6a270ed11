// @ts-check
import { stylesheet } from "../../../nngp_dashboard/static/page/dom.js";

export { brushButtons as buttons, makePaintable as equip } from "./paint.js";

await stylesheet(new URL("paint.css", import.meta.url));
