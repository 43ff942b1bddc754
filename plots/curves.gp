# A metric by epoch, with a band for its interval. Data: series, x, y, y_low, y_high.
plot for [i = 1:Series] Data skip 1 every ::first(i)::last(i) using 2:4:5 notitle \
         with filledcurves fillcolor rgb colour(i) fillstyle transparent solid 0.16 noborder, \
     for [i = 1:Series] Data skip 1 every ::first(i)::last(i) using 2:3 title name(i) \
         with linespoints linecolor rgb colour(i) dashtype dash(i) linewidth 1.3 \
         pointtype mark(i) pointsize 0.55 pointinterval int(XHigh / 12) + 1, \
     for [i = Series + 1:|Names|] Data skip 1 every ::first(i)::last(i) using 2:3 title name(i) \
         with lines linecolor rgb "#777777" dashtype dash(i - Series + 1) linewidth 0.9
