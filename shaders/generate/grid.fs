/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws a grid of lines through the middle of the frame.",
  "INPUTS": [
    {"NAME": "size", "TYPE": "float", "DEFAULT": 64, "MIN": 1, "MAX": 4096, "X_UNIT": "pixels",
     "DESCRIPTION": "The distance between lines."},
    {"NAME": "line_width", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 1024,
     "X_UNIT": "pixels", "DESCRIPTION": "Their width."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [1, 1, 1, 1], "DESCRIPTION": "Their color."},
    {"NAME": "background", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "The color between them."}
  ]
}*/
#include "../common/alpha.glsl"

void main() {
  vec2 away = abs(mod(gl_FragCoord.xy - 0.5 * (RENDERSIZE - size), size) - 0.5 * size);
  vec2 clear = 1.0 - clamp(0.5 * line_width + 0.5 - away, 0.0, min(line_width, 1.0));
  gl_FragColor = crossfade(color, background, clear.x * clear.y);
}
