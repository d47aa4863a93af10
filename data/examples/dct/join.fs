/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Turns Y, Cb and Cr back into an 8-bit picture, and gives its squared error too.",
  "INPUTS": [
    {"NAME": "original", "TYPE": "image"},
    {"NAME": "blocks", "TYPE": "image", "X_FORMAT": "float"}
  ],
  "X_OUTPUTS": [{"NAME": "error", "CHANNELS": 1}]
}*/
#include "ycbcr.glsl"

void main() {
  vec3 color = round(clamp(to_rgb(X_CELL(blocks, X_ROW, X_COLUMN).rgb), 0.0, 1.0) * 255.0) / 255.0;
  vec3 miss = color - IMG_THIS_PIXEL(original).rgb;
  gl_FragColor = vec4(color, 1.0);
  error = vec4(dot(miss, miss) / 3.0);
}
