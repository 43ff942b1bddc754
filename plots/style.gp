# What all figures share. A report writes a figure's labels and sizes (in inches) as variables, then this
# file, then a loop over the formats around the figure's own script. Numbers come from the CSV file Data.
Formats = "png svg pdf"
set encoding utf8
set datafile separator comma

# Without noenhanced, a_b would get a subscript.
terminal(format) = "set terminal ".( \
    format eq "png" ? sprintf("pngcairo size %d,%d fontscale 2.083 linewidth 2.6 pointscale 2.6", 200 * Width, 200 * Height) : \
    format eq "svg" ? sprintf("svg size %d,%d fontscale 1.333 linewidth 1.3", 96 * Width, 96 * Height) : \
                      sprintf("pdfcairo size %f,%f fontscale 0.75 linewidth 2 pointscale 0.9", Width, Height) \
    )." noenhanced font 'Sans,10' background 'white'"

set lmargin at screen Left / Width
set rmargin at screen Right / Width
set bmargin at screen Bottom / Height
set tmargin at screen Top / Height
do for [i = 1:TitleLines] {
    set label Title[i] at screen 0.5, 1 - (0.22 * i - 0.04) / Height center font "Sans,11"
}
do for [i = 1:NoteLines] {
    set label Notes[i] at screen 0.1 / Width, (NoteLine * (NoteLines - i) + 0.12) / Height left \
        font "Sans,7.5" textcolor rgb "#333333"
}

set border 3 linewidth 0.7
set tics nomirror out scale 0.6
set key at screen (Right + 0.1) / Width, Top / Height left top Left reverse samplen 3 spacing 1.1

# Okabe and Ito's colours for the colour-blind. Dashes and marks tell the series apart in grey.
Colours = "#0072B2 #D55E00 #009E73 #CC79A7 #000000 #E69F00 #56B4E9"
Marks = "7 5 9 13 11 6 4 8 12 10"
colour(i) = word(Colours, (i - 1) % 7 + 1)
mark(i) = int(word(Marks, (i - 1) % 10 + 1))
dash(i) = (i - 1) % 5 + 1
