/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Blurs with a Gaussian bell.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 200, "X_UNIT": "pixels",
     "DESCRIPTION": "The bell's standard deviation, in pixels."}
  ],
  "PASSES": [{"TARGET": "across", "X_FILTER": "nearest"}, {}]
}*/

void main() {
  float reach = ceil(3.5 * sigma);
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (float i = -reach; i <= reach; i++) {
    float weight = exp(-0.5 * i * i / max(sigma * sigma, 1e-6));
    if (PASSINDEX == 0) {
      vec4 pixel = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(i, 0.0));
      sum += weight * vec4(pixel.rgb * pixel.a, pixel.a);
    } else {
      sum += weight * IMG_PIXEL(across, gl_FragCoord.xy + vec2(0.0, i));
    }
    total += weight;
  }
  sum /= total;
  gl_FragColor = PASSINDEX == 0 || sum.a <= 0.0 ? sum : vec4(sum.rgb / sum.a, sum.a);
}
