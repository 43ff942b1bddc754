# Points with intervals. Data: series, x, y, y_low, y_high, x_low, x_high. The series after the first Series
# are references.
if (Joined) { set style data linespoints } else { set style data points }
plot for [i = 1:Series] Data skip 1 using (of(i, 2)):(of(i, 4)):(0):(of(i, 5) - of(i, 4)) notitle \
         with vectors nohead linecolor rgb colour(i) linewidth 0.7, \
     for [i = 1:Series] Data skip 1 using (of(i, 6)):(of(i, 3)):(of(i, 7) - of(i, 6)):(0) notitle \
         with vectors nohead linecolor rgb colour(i) linewidth 0.7, \
     for [i = 1:Series] Data skip 1 using (of(i, 2)):(of(i, 3)) title name(i) \
         linecolor rgb colour(i) dashtype dash(i) linewidth 1.3 pointtype mark(i) pointsize 0.7, \
     for [i = Series + 1:Series + References] Data skip 1 using (of(i, 2)):(of(i, 3)) title name(i) \
         with lines linecolor rgb "#777777" dashtype dash(i - Series + 1) linewidth 0.9
