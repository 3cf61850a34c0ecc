"""The page's film-strip colours, as in static/css/tokens.css."""

FILM = "#17151c"
FRAME = "#2b2833"
WHITE = "#f7f5f0"
GREY = "#b3aebd"
AMBER = "#ffc53d"
SIDE_A = "#ff8a66"
SIDE_B = "#7fb2ff"
