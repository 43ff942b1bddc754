# A metric by epoch. Data: series, x, y, y_low, y_high. The series after the first Series are references.
plot for [i = 1:Series] Data skip 1 using (of(i, 2)):(of(i, 4)):(of(i, 5)) notitle \
         with filledcurves fillcolor rgb colour(i) fillstyle transparent solid 0.18 noborder, \
     for [i = 1:Series] Data skip 1 using (of(i, 2)):(of(i, 3)) title name(i) \
         with linespoints linecolor rgb colour(i) dashtype dash(i) linewidth 1.3 \
         pointtype mark(i) pointsize 0.55 pointinterval int(XHigh / 12) + 1, \
     for [i = Series + 1:Series + References] Data skip 1 using (of(i, 2)):(of(i, 3)) title name(i) \
         with lines linecolor rgb "#777777" dashtype dash(i - Series + 1) linewidth 0.9
