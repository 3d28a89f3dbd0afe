#include "report/html/sheet.h"

const char *const gt_sheet_style[] = {
    (":root{color-scheme:light dark;--paper:#fff;--ink:#1b2129;--faint:#5a6573;--rule:#dfe3e8;"
     "--panel:#f4f6f8;--good:#0a7f4f;--bad:#c2352b;--c0:#2f6fc0;--c1:#c9720c;--c2:#8b54c4;"
     "--c3:#6d7885;--c4:#c2352b;--c5:#0a7f4f;--c6:#b4bcc6}"),
    ("@media(prefers-color-scheme:dark){:root{--paper:#14181d;--ink:#e4e8ed;--faint:#9aa5b2;"
     "--rule:#303843;--panel:#1d232b;--good:#45cf92;--bad:#ff8075;--c0:#6aa7f2;--c1:#eda545;"
     "--c2:#bd93ee;--c3:#98a3b0;--c4:#ff8075;--c5:#45cf92;--c6:#4d5866}}"),
    ("body{margin:0 auto;padding:1.5rem 1rem;max-width:62rem;background:var(--paper);"
     "color:var(--ink);font:16px/1.5 system-ui,sans-serif;overflow-wrap:anywhere;"
     "print-color-adjust:exact}"),
    "h1{margin:0;font-size:1rem;font-weight:400;color:var(--faint)}",
    "h1+p{margin:.4rem 0 1.2rem;font-size:1.5rem;line-height:1.3;font-weight:600}",
    ("h2{margin:2.4rem 0 .8rem;padding-bottom:.3rem;font-size:1.15rem;"
     "border-bottom:1px solid var(--rule)}"),
    "h3{margin:0 0 .4rem;font-size:1rem}",
    "h3 small{font-weight:400}",
    "small,figcaption,footer,.legend{font-size:.875rem;color:var(--faint)}",
    "footer{margin-top:3rem}",
    "dl,pre,.card{padding:.8rem 1rem;border-radius:8px;background:var(--panel)}",
    "dl{display:grid;grid-template-columns:6.5rem minmax(0,1fr);gap:.4rem 1rem}",
    "dt{color:var(--faint)}dd{margin:0}pre{white-space:pre-wrap}ul,ol{padding-left:1.5rem}",
    "p:has(+dl):not(h1+p){margin:1.4rem 0 -.5rem;font-weight:600}",
    "figure{margin:0 0 1.5rem;break-inside:avoid}",
    "svg{display:block;width:100%;overflow:visible;font-size:12px}",
    "text{fill:var(--faint)}.grid{stroke:var(--rule)}",
    ".c0{color:var(--c0)}.c1{color:var(--c1)}.c2{color:var(--c2)}.c3{color:var(--c3)}",
    ".c4{color:var(--c4)}.c5{color:var(--c5)}.c6{color:var(--c6)}",

    ".plot{margin:2rem 1.5rem 3.2rem 3.4rem}.plot>svg{height:24rem}",
    ".frame{fill:none;stroke:var(--rule)}",
    ".dots circle{fill:currentColor;fill-opacity:.5}",
    ".dots .over{fill-opacity:0;stroke:currentColor;stroke-opacity:.7}",
    ".dots circle:hover{fill-opacity:1;stroke:var(--ink);stroke-width:2}",
    ".front{stroke:var(--ink);stroke-width:1.5;pointer-events:none}",
    ".limit{color:var(--bad)}.limit line{stroke:currentColor;stroke-dasharray:6 4}",
    ".limit rect{fill:currentColor;opacity:.07}",
    ".winner{color:var(--good)}.baseline{color:var(--ink)}",
    ".mark circle{fill:none;stroke:currentColor;stroke-width:3}",
    (".mark text,.limit text{fill:currentColor;font-size:13px;font-weight:600;"
     "stroke:var(--paper);stroke-width:4;stroke-linejoin:round;paint-order:stroke}"),
    ".curve line{stroke:currentColor;stroke-width:2}.curve circle{fill:currentColor}",
    ".curve .latency_p50{stroke-dasharray:6 4;opacity:.55}",
    ".curve .capacity line{stroke-width:1.5;stroke-dasharray:2 4}",
    ".legend{display:flex;flex-wrap:wrap;gap:.1rem 1.2rem;margin:.3rem 0}",
    (".legend i{display:inline-block;box-sizing:border-box;width:.7em;height:.7em;"
     "margin-right:.4em;border-radius:50%;background:currentColor}"),
    (".legend .stroke{width:1.6em;height:0;border-top:2px solid;border-radius:0;background:none;"
     "vertical-align:middle}.legend .dashed{border-top-style:dashed}"
     ".legend .dotted{border-top-style:dotted}"),
    ".legend .over{background:none;border:1px solid}",
    ".legend .front{width:1.4em;height:2px;border-radius:0;vertical-align:middle;color:var(--ink)}",

    (".lanes{display:grid;grid-template-columns:4.4rem minmax(0,1fr) 2.6rem;gap:3px .4rem;"
     "align-items:center;font-size:.875rem}"),
    ".lanes .lane{background:var(--panel)}.lanes small{text-align:right}",
    ".lane rect{fill:currentColor;stroke:currentColor;stroke-width:.5}.lane .odd{opacity:.6}",

    (".cards{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,22rem),1fr));"
     "gap:.8rem}"),
    ".card{break-inside:avoid}.card p{margin:.5rem 0 0;font-size:.875rem;color:var(--faint)}",
    (".bars{display:grid;grid-template-columns:minmax(0,6.5rem) minmax(0,1fr) auto;gap:.15rem "
     ".6rem;"
     "align-items:center;max-height:24rem;overflow-y:auto;font-size:.875rem}"),
    ".bars i{display:block;min-width:1px;height:.8rem;border-radius:2px;background:var(--c0)}",
    ".uses i{background:currentColor}",
    ".bars .figure{text-align:right;font-variant-numeric:tabular-nums}",
    ".bars .chosen{font-weight:700}.bars i.chosen{background:var(--good)}",
    ".bars i.over{background:repeating-linear-gradient(135deg,var(--bad) 0 2px,#0000 0 5px)}",
    ".bars .none{grid-column:span 2;color:var(--faint)}.bars .failed{color:var(--bad)}",

    ("@media(max-width:40rem){h1+p{font-size:1.2rem}dl{display:block}dd+dt{margin-top:.5rem}"
     ".plot>svg{height:18rem}.spare{display:none}}"),
    NULL,
};
