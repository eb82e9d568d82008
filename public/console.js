/** What every signed-in page runs. Each part adds comfort to a page that works without it. */
import { drawCharts } from "./charts.js";
import { helpForms } from "./forms.js";
import { keepLive } from "./live.js";
import { localizeFields, localizeTimes } from "./times.js";

localizeTimes(document);
localizeFields();
drawCharts();
helpForms();
keepLive(localizeTimes, drawCharts);
