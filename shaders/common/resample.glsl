/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Stretches a wire to the size of a node that does no drawing of its own.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest", "X_REACH": 1}]
}*/

// A tent as wide as a pixel of the coarser of the two grids, weighted by alpha.
void main() {
  vec2 size = IMG_SIZE(inputImage);
  vec2 center = isf_FragNormCoord * size;
  vec2 reach = clamp(size / RENDERSIZE, 1.0, 64.0);
  vec2 first = floor(center - reach + 0.5) + 0.5;
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (float y = first.y; y < center.y + reach.y; y++) {
    for (float x = first.x; x < center.x + reach.x; x++) {
      vec2 tent = 1.0 - abs(vec2(x, y) - center) / reach;
      vec4 pixel = IMG_PIXEL(inputImage, vec2(x, y));
      sum += tent.x * tent.y * vec4(pixel.rgb * pixel.a, pixel.a);
      total += tent.x * tent.y;
    }
  }
  gl_FragColor = sum.a > 0.0 ? vec4(sum.rgb / sum.a, sum.a / total) : vec4(0.0);
}
