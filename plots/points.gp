# Points with bars for their intervals. Data: series, x, y, y_low, y_high, x_low, x_high.
if (Joined) { set style data linespoints } else { set style data points }
plot for [i = 1:Series] Data skip 1 every ::first(i)::last(i) using 2:4:(0):($5 - $4) notitle \
         with vectors nohead linecolor rgb colour(i) linewidth 0.7, \
     for [i = 1:Series] Data skip 1 every ::first(i)::last(i) using 6:3:($7 - $6):(0) notitle \
         with vectors nohead linecolor rgb colour(i) linewidth 0.7, \
     for [i = 1:Series] Data skip 1 every ::first(i)::last(i) using 2:3 title name(i) \
         linecolor rgb colour(i) dashtype dash(i) linewidth 1.3 pointtype mark(i) pointsize 0.7, \
     for [i = Series + 1:|Names|] Data skip 1 every ::first(i)::last(i) using 2:3 title name(i) \
         with lines linecolor rgb "#777777" dashtype dash(i - Series + 1) linewidth 0.9
