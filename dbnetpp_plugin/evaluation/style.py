"""The report's style sheet."""

from string.templatelib import Template

STYLE = Template("""
:root { color-scheme: light dark; --faint: light-dark(#5d6673, #9aa4b2);
  --rule: light-dark(#e1e5ea, #2f3641); --card: light-dark(#fff, #1b2028) }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1120px; margin: 0 auto; padding: 24px;
  color: light-dark(#1c2430, #e6eaf0); background: light-dark(#f5f6f8, #12161c);
  overflow-wrap: anywhere }
h1 { font-size: 24px; margin: 0 0 4px }
h2 { font-size: 18px; margin: 28px 0 4px }
h3 { font-size: 15px; margin: 0 }
p { margin: 2px 0 10px; color: var(--faint) }
.model0 { color: light-dark(#2563eb, #6ea8ff) }
.model1 { color: light-dark(#d9620b, #ffa24d) }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 10px;
  padding: 14px 16px; margin: 0; min-width: 0 }
.card p { font-size: 13px }
.cards { display: grid; gap: 14px; margin-top: 14px;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 280px), 1fr)) }
.wide { grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)) }
.note { color: inherit; border-left: 3px solid #e0a800; padding-left: 10px; margin: 10px 0 0 }
.scores { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 6px 0 6px 24px; text-align: right; white-space: nowrap }
th { color: var(--faint); font-size: 13px; font-weight: 500 }
tr > :first-child { padding-left: 0; min-width: 10em; text-align: left; white-space: pre-wrap }
tbody { border-top: 1px solid var(--rule) }
tbody tr:first-child { font-size: 17px; font-weight: 600 }
svg { display: block; width: 100%; font-size: 12px; fill: currentColor }
polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
circle { stroke: var(--card); stroke-width: 1.5 }
.grid { stroke: var(--rule) }
.faint { fill: var(--faint); font-size: 11px }
.middle { text-anchor: middle }
.end { text-anchor: end }
img { display: block; max-width: 100%; max-height: 440px; margin: 8px auto; cursor: zoom-in }
input { position: absolute; opacity: 0 }
.card:has(:checked) { grid-column: 1 / -1 }
.card:has(:focus-visible) { outline: 2px solid var(--faint) }
:checked + img { max-height: none; cursor: zoom-out }
ul { margin: 0; padding: 0; list-style: none; font-size: 13px }
li bdi { background: var(--rule); border-radius: 4px; padding: 0 4px }
""")
