# A cloud of points for each series. Data: series, x, y.
plot for [i = 1:Series] Data skip 1 every ::first(i)::last(i) using 2:3 title name(i) \
         with points linecolor rgb colour(i) pointtype mark(i) pointsize 0.4
