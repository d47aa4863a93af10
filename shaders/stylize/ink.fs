/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws lines along edges.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "$line_width / 2 + 1"},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0.2, "MIN": 0, "MAX": 2,
     "DESCRIPTION": "The step in color that gets a half-strength line."},
    {"NAME": "line_width", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 32, "X_UNIT": "pixels",
     "DESCRIPTION": "About how wide the lines are."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "The color of the lines."},
    {"NAME": "paper", "TYPE": "color", "DEFAULT": [1, 1, 1, 0],
     "DESCRIPTION": "Covers the picture under the lines, as far as it is opaque."}
  ]
}*/
#include "../common/gradient.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 dx, dy;
  sobel(max(floor(0.5 * line_width + 0.5), 1.0), dx, dy);
  float rise = sqrt((dot(dx, dx) + dot(dy, dy)) / 3.0) / 4.0;
  float line = color.a * min(line_width, 1.0) * soft_step(rise - threshold, threshold);
  gl_FragColor = vec4(mix(mix(pixel.rgb, paper.rgb, paper.a), color.rgb, line), pixel.a);
}
