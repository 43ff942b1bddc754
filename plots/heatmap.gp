# A cell for each arm. Data: x, y, value. The palette rises steadily in lightness, so it reads in grey.
set palette defined (0 "#440154", 1 "#3B528B", 2 "#21918C", 3 "#5EC962", 4 "#FDE725")
set border 15
set label XLabel at screen (Left + Right) / 2 / Width, (Foot + 0.15) / Height center
set ylabel YLabel
set label ValueLabel at screen 1 - 0.2 / Width, (Bottom + Top) / 2 / Height center rotate by 90
set xrange [0.5:|Across| + 0.5]
set yrange [0.5:|Up| + 0.5]
set cbrange [Low:High]
set colorbox user origin screen (Right + 0.12) / Width, Bottom / Height size screen 0.16 / Width, (Top - Bottom) / Height
set xtics scale 0 ()
set ytics scale 0 ()
do for [i = 1:|Across|] { set xtics add (Across[i] i) }
do for [i = 1:|Up|] { set ytics add (Up[i] i) }
if (Slanted) { set xtics rotate by 35 right }
plot Data skip 1 using 1:2:(0.5):(0.5):3 notitle with boxxyerror fillcolor palette fillstyle solid noborder, \
     Data skip 1 using 1:2:(Numbered ? sprintf(ValueFormat, $3) : ""):($3 > (Low + High) / 2 ? 0 : 0xFFFFFF) notitle \
         with labels font "Sans,9" textcolor rgb variable
