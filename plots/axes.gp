# The axes of curves.gp and points.gp.
set label XLabel at screen (Left + Right) / 2 / Width, (Foot + 0.15) / Height center
set ylabel YLabel
set xrange [XLow:XHigh]
set yrange [YLow:YHigh]
if (XLog) { set logscale x }
if (YLog) { set logscale y }
if (Ticks > 0) { set xtics (); unset mxtics }
do for [i = 1:Ticks] { set xtics add (TickLabels[i] TickAt[i]) }
if (Slanted) { set xtics rotate by 35 right }
set grid ytics linetype 1 linecolor rgb "#E6E6E6" linewidth 0.5

# Series i has the rows first(i) to last(i) of Data. Those after the first Series are lines for reference.
# gnuplot looks at i = |Names| + 1 even if there are none.
name(i) = i <= |Names| ? Names[i] : ""
last(i) = i <= |Names| ? RowsUpTo[i] - 1 : RowsUpTo[|Names|]
first(i) = i == 1 ? 0 : last(i - 1) + 1
