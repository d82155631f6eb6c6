= Tides
The level $h_t$ was read over 10#super[3] days, 11 of them dry, as the tables show.#footnote[They are kept at
the harbour.] The sum of all the readings that were taken in that time is close to this integral:
$ integral_a^b f(x) dif x = 1 $
#figure(
  box(width: 200pt, height: 100pt, {
    place(line(start: (20pt, 80pt), end: (190pt, 80pt)))
    place(line(start: (20pt, 80pt), end: (20pt, 0pt)))
    place(curve(curve.move((20pt, 80pt)), curve.cubic((60pt, 0pt), (120pt, 90pt), (190pt, 10pt))))
    for hour in (0, 6, 12) { place(dx: 18pt + hour * 13pt, dy: 85pt)[#hour] }
  }),
  caption: [The level in a day.],
)
The end of the note comes after the figure.
