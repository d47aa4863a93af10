/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Finds edges: the size of the Sobel gradient, in each color channel.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 16,
     "DESCRIPTION": "Multiplies the gradient."}
  ]
}*/

vec3 at(float x, float y) {
  vec4 pixel = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(x, y));
  return pixel.rgb * pixel.a;
}

void main() {
  vec3 rising = at(1.0, 1.0) - at(-1.0, -1.0);
  vec3 falling = at(1.0, -1.0) - at(-1.0, 1.0);
  vec3 dx = rising + falling + 2.0 * (at(1.0, 0.0) - at(-1.0, 0.0));
  vec3 dy = rising - falling + 2.0 * (at(0.0, 1.0) - at(0.0, -1.0));
  gl_FragColor = vec4(gain * sqrt(dx * dx + dy * dy), IMG_THIS_PIXEL(inputImage).a);
}
