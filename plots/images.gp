# Rows of images. Data: a matrix of pixels, each as 65536 red + 256 green + blue.
unset border
unset xtics
set ytics scale 0 ()
do for [i = 1:|Labels|] { set ytics add (Labels[i] (i - 0.5) * Rows / |Labels| - 0.5) }
set xrange [-0.5:Columns - 0.5]
set yrange [Rows - 0.5:-0.5]
plot Data skip 1 matrix using 1:2:(int($3) >> 16):((int($3) >> 8) & 255):(int($3) & 255) notitle with rgbimage
