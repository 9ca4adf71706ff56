// The layout of a PDF report. All of its text comes from report.json, as strings.

#let data = json("report.json")
#let grey = rgb("#5c636b")
#let wide = 108mm // A study's figure, beside its caption.
#let longest-table = 45 // of a study's, in lines

#let page-style(body) = {
  set document(title: data.title, date: none)
  set page(paper: "a4", margin: (x: 20mm, top: 20mm, bottom: 22mm), numbering: "1")
  set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, hyphenate: false)
  set par(leading: 0.6em, spacing: 0.95em)
  show heading: set block(above: 1.5em, below: 0.8em)
  show regex("[-+]?\\d[\\d.,]*%? ± [\\d.,]*\\d"): box // An estimate stays on one line.
  show link: set text(fill: rgb("#005a8e"))
  show raw.where(block: true): block.with(fill: luma(245), inset: 7pt, radius: 2pt, width: 100%)
  body
}

#let minor(body) = text(size: 0.88em, fill: grey, body)
// Lets a long name or command break at the edge of its space.
#let breakable(body) = {
  show regex("\\S{24,}"): word => word.text.clusters().map(box).join()
  body
}

// Rules above, under the headings and below, as in booktabs.
#let ruled(rows, numeric, columns: auto) = table(
  columns: if columns == auto { numeric.len() } else { columns },
  align: (x, y) => (if numeric.at(x) { right } else { left }) + if y == 0 { bottom } else { top },
  stroke: none,
  inset: (x: 0.5em, y: 0.3em),
  table.header(
    table.hline(stroke: 0.7pt),
    ..if rows.first().any(words => words != "") {
      (..rows.first().map(words => strong(breakable(words))), table.hline(stroke: 0.4pt))
    },
  ),
  ..rows.slice(1).map(row => row.zip(numeric).map(((words, is-number)) => {
    if words.starts-with("  ") { h(1em) }
    if is-number { words.trim().replace("-", "−") } else { breakable(words.trim()) }
  })).flatten(),
  table.hline(stroke: 0.7pt),
)

// In a table too wide for the page, words wrap and numbers do not. Then its type is made smaller.
#let fitted(rows, numeric) = text(size: 0.88em, layout(space => {
  if measure(ruled(rows, numeric)).width <= space.width { return ruled(rows, numeric) }
  let widths = numeric.enumerate().map(((k, is-number)) => {
    let cells = rows.slice(1).map(row => row.at(k)) + rows.first().at(k).split().map(strong)
    calc.min(calc.max(0pt, ..cells.map(cell => measure(cell).width)), if is-number { 12em } else {
      8em
    }.to-absolute()) + 1.2em.to-absolute()
  })
  let shrunk = calc.min(1, space.width / widths.sum())
  let columns = widths.zip(numeric).map(((width, is-number)) => {
    if is-number or shrunk < 1 { shrunk * width } else { auto }
  })
  text(size: shrunk * 1em, ruled(rows, numeric, columns: columns))
}))

#let exhibit(one) = context {
  let title = if one.title != "" { " " + one.title + if one.title.last() != "?" { "." } }
  let caption = text(size: 0.93em, breakable[#strong(one.label + "." + title) #one.caption])
  let beside(body) = grid(columns: (1fr, wide), column-gutter: 6mm, caption, body)
  let framed = block.with(breakable: false, above: 1.6em, below: 1.6em, width: 100%)
  if one.name in data.images {
    let picture(width) = {
      let whole = image(data.images.at(one.name), width: width)
      if measure(whole).height < 205mm { whole } else {
        image(data.images.at(one.name), height: 205mm)
      }
    }
    framed(if title == none { align(center, picture(132mm)); caption } else { beside(picture(wide)) })
  } else {
    let count = one.rows.len() - 1
    let width = if one.numeric == () { 1mm } else {
      0.88 * measure(ruled(one.rows.slice(0, calc.min(count, 200) + 1), one.numeric)).width
    }
    // A long, narrow table is set in pieces, side by side.
    let room = calc.floor(175mm / (width + 5mm))
    let pieces = calc.max(1, calc.min(room, calc.ceil(count / 20)))
    let shown = if title == none { count } else { calc.min(count, pieces * longest-table) }
    let lines = calc.clamp(calc.ceil(shown / pieces), 1, longest-table)
    let rows = one.rows.slice(0, shown + 1)
    let body = {
      if pieces > 1 {
        let piece(some) = block(breakable: false, fitted((rows.first(), ..some), one.numeric))
        grid(columns: pieces, gutter: 5mm, ..rows.slice(1).chunks(lines).map(piece))
      } else if one.numeric != () { fitted(rows, one.numeric) }
      if shown < count { minor[The first #shown rows. The HTML page has more, and CSV has all.] }
    }
    let narrow = pieces == 1 and width <= wide
    framed(breakable: shown > 14, if narrow and title != none { beside(body) } else {
      block(sticky: true, caption)
      body
    })
  }
}

#let markdown(node) = {
  let inside = node.children.map(markdown)
  let (kind, body) = (node.type, inside.join())
  if kind == "text" { node.text }
  else if kind == "softbreak" { [ ] }
  else if kind == "hardbreak" { linebreak() }
  else if kind == "paragraph" { par(breakable(body)) }
  else if kind in ("strong", "heading", "th") { strong(body) }
  else if kind == "em" { emph(body) }
  else if kind == "s" { strike(body) }
  else if kind == "code_inline" { raw(node.text) }
  else if kind in ("fence", "code_block") { raw(node.text.trim("\n"), block: true) }
  else if kind == "link" and node.href != "" { link(node.href, body) }
  else if kind == "bullet_list" { list(..inside) }
  else if kind == "ordered_list" { enum(start: node.at("start", default: 1), ..inside) }
  else if kind == "blockquote" { quote(block: true, body) }
  else if kind == "hr" { line(length: 100%, stroke: 0.4pt) }
  else if kind == "table" {
    let rows = node.children.map(part => part.children).flatten()
    let cells = rows.map(row => row.children).flatten()
    table(
      columns: rows.first().children.len(),
      stroke: (_, y) => if y == 0 { (top: 0.7pt, bottom: 0.4pt) },
      ..cells.map(cell => {
        let side = cell.at("style", default: "left").split(":").last()
        align((left: left, center: center, right: right).at(side), markdown(cell))
      }),
      table.hline(stroke: 0.7pt),
    )
  } else { [#body] }
}

#let findings(one) = breakable({
  block(sticky: true, minor(one.byline))
  if one.warning != "" { block(fill: rgb("#fff4e0"), inset: 7pt, width: 100%, one.warning) }
  par(text(size: if one.answer.len() > 200 { 1.08em } else { 1.2em }, one.answer))
  list(spacing: 0.8em, ..one.others)
  for note in one.notes { par(minor(note)) }
  for pair in one.tables.chunks(2) {
    layout(space => {
      let tables = pair.map(summary => block(breakable: summary.rows.len() > 20, above: 1.4em, {
        block(sticky: true, below: 0.6em, text(size: 0.93em, strong(summary.label)))
        fitted(summary.rows, summary.numeric)
      }))
      let widths = pair.map(summary => 0.88 * measure(ruled(summary.rows, summary.numeric)).width)
      let side-by-side = widths.sum() + 10mm < space.width
      grid(columns: if side-by-side { 2 } else { 1 }, column-gutter: 8mm, row-gutter: 1.2em, ..tables)
    })
  }
})

#let method(one) = {
  for paragraph in one.paragraphs { par(paragraph) }
  heading(level: 2)[Players]
  terms(..one.players.map(((name, about)) => terms.item(breakable(name), breakable(about))))
  heading(level: 2, one.rules_title)
  // The meaning of each rule would take half a page.
  let (headings, ..rules) = one.rules.map(row => row.slice(0, -1))
  let (shared, varied) = (true, false).map(same => {
    rules.filter(row => (row.slice(1).dedup().len() == 1) == same)
  })
  par(text(size: 0.93em, shared.map(row => box(row.at(0) + " = " + row.at(1))).join(", ") + [.]))
  if varied != () { fitted((headings, ..varied), headings.map(_ => false)) }
  heading(level: 2)[To reproduce it]
  for run in one.runs {
    block(breakable: false, breakable({
      if run.title != "" { par[#strong(run.title) \ #minor(run.byline)] }
      for note in run.notes { par(minor("Note: " + note)) }
      par(run.lead_in)
      raw(run.command, block: true)
    }))
  }
}

#let report = {
  block(below: 1.4em, stroke: (bottom: 1pt), inset: (bottom: 0.9em), width: 100%, {
    text(size: if data.title.len() > 60 { 1.5em } else { 2.1em }, weight: "bold", breakable(data.title))
  })
  for one in data.blocks {
    if one.kind == "Heading" { heading(level: one.level - 1, breakable(one.text)) }
    else if one.kind == "Prose" { one.tree.map(markdown).join() }
    else if one.kind == "Exhibit" { exhibit(one) }
    else if one.kind == "Findings" { findings(one) }
    else if one.kind == "Method" { method(one) }
  }
  let supplements = data.blocks.filter(one => one.kind == "Supplement")
  if supplements.len() > 0 { heading[Appendix: further figures and tables] }
  for one in supplements {
    if data.blocks.filter(one => one.kind == "Findings").len() > 1 {
      heading(level: 2, breakable(one.title))
    }
    one.exhibits.map(exhibit).join()
  }
}
