/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Smooths surfaces and keeps edges, by averaging only similar colors.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest", "X_REACH": "ceil(2 * $sigma)"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 16, "X_UNIT": "pixels",
     "DESCRIPTION": "The standard deviation in space. Pixels within twice this count."},
    {"NAME": "range", "TYPE": "float", "DEFAULT": 0.1, "MIN": 0.001, "MAX": 4,
     "DESCRIPTION": "The standard deviation of the distance between colors."}
  ]
}*/
#include "../common/alpha.glsl"
#include "../common/math.glsl"

void main() {
  vec4 middle = premultiply(IMG_THIS_PIXEL(inputImage)), sum = vec4(0.0);
  float by_space = -0.5 / max(sigma * sigma, 1e-4), by_color = -0.5 / (range * range), total = 0.0;
  int reach = int(ceil(2.0 * sigma));
  for (int y = -reach; y <= reach; y++) {
    for (int x = -reach; x <= reach; x++) {
      vec4 pixel = premultiply(NEIGHBOR(inputImage, x, y));
      vec4 change = pixel - middle;
      float weight = exp(by_space * float(x * x + y * y) + by_color * dot(change, change));
      sum += weight * pixel;
      total += weight;
    }
  }
  gl_FragColor = unpremultiply(sum / total);
}
