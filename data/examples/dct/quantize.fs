/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Rounds each coefficient to a multiple of its step. The steps are those of ITU-T T.81, annex K.",
  "INPUTS": [
    {"NAME": "coefficients", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "quality", "TYPE": "long", "DEFAULT": 50, "MIN": 1, "MAX": 100,
     "DESCRIPTION": "Scales the steps as JPEG encoders do: they are unchanged at 50, and 1 at 100."},
    {"NAME": "luma", "TYPE": "image", "X_FORMAT": "float", "DESCRIPTION": "The steps for Y.",
     "DEFAULT": [[16, 11, 10, 16, 24, 40, 51, 61], [12, 12, 14, 19, 26, 58, 60, 55],
                 [14, 13, 16, 24, 40, 57, 69, 56], [14, 17, 22, 29, 51, 87, 80, 62],
                 [18, 22, 37, 56, 68, 109, 103, 77], [24, 35, 55, 64, 81, 104, 113, 92],
                 [49, 64, 78, 87, 103, 121, 120, 101], [72, 92, 95, 98, 112, 100, 103, 99]]},
    {"NAME": "chroma", "TYPE": "image", "X_FORMAT": "float", "DESCRIPTION": "The steps for Cb and Cr.",
     "DEFAULT": [[17, 18, 24, 47, 99, 99, 99, 99], [18, 21, 26, 66, 99, 99, 99, 99],
                 [24, 26, 56, 99, 99, 99, 99, 99], [47, 66, 99, 99, 99, 99, 99, 99],
                 [99, 99, 99, 99, 99, 99, 99, 99], [99, 99, 99, 99, 99, 99, 99, 99],
                 [99, 99, 99, 99, 99, 99, 99, 99], [99, 99, 99, 99, 99, 99, 99, 99]]}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 3}]
}*/

void main() {
  int row = X_ROW % 8, column = X_COLUMN % 8;
  int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  ivec2 table = ivec2(X_CELL(luma, row, column).r, X_CELL(chroma, row, column).r);
  vec3 steps = vec3(clamp((table.xyy * percent + 50) / 100, 1, 255));
  gl_FragColor = vec4(round(IMG_THIS_PIXEL(coefficients).rgb / steps) * steps, 1.0);
}
