/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Fades from one color to another.",
  "INPUTS": [
    {"NAME": "shape", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["linear", "radial", "conic"],
     "DESCRIPTION": "Along the line from start to end, out from start, or around it."},
    {"NAME": "start", "TYPE": "point2D", "DEFAULT": [0, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "Where the first color is."},
    {"NAME": "end", "TYPE": "point2D", "DEFAULT": [1, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "Where the second color is."},
    {"NAME": "start_color", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "The first color."},
    {"NAME": "end_color", "TYPE": "color", "DEFAULT": [1, 1, 1, 1],
     "DESCRIPTION": "The second color."}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/math.glsl"

void main() {
  vec2 line = (end - start) * RENDERSIZE, away = gl_FragCoord.xy - start * RENDERSIZE;
  vec2 at = turn(away, vec2(line.x, -line.y)) / max(dot(line, line), 1e-6);
  float part = shape == 0 ? at.x : length(at);
  if (shape == 2 && part > 0.0) part = fract(atan(at.y, at.x) / TURN);
  gl_FragColor = crossfade(start_color, end_color, clamp(part, 0.0, 1.0));
}
