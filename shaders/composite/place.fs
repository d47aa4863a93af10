/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Lays a layer of its own size, such as a logo or a title, on a picture.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "Goes on top."},
    {"NAME": "align", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "0, 0 puts it in the bottom left corner, and 1, 1 in the top right."},
    {"NAME": "margin", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 4000, "X_UNIT": "pixels",
     "DESCRIPTION": "Its distance from the edges, when aligned with them."},
    {"NAME": "scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.01, "MAX": 100,
     "DESCRIPTION": "Multiplies its size."},
    {"NAME": "width", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 4,
     "DESCRIPTION": "Above 0, its width before scale, as a part of the picture's."},
    {"NAME": "opacity", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Multiplies the layer's alpha."}
  ],
  "PASSES": [{"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height"}, {}]
}*/
#include "../common/alpha.glsl"

// The mean of the layer over one pixel of the picture, which spans `span` of its own.
vec4 average(vec2 at, vec2 span) {
  vec2 count = clamp(ceil(span - 0.01), 1.0, 64.0);
  vec4 sum = vec4(0.0);
  for (float y = 0.5; y < count.y; y++)
    for (float x = 0.5; x < count.x; x++)
      sum += IMG_PIXEL(weighted, (at + vec2(x, y) / count - 0.5) * span);
  return sum / (count.x * count.y);
}

void main() {
  if (PASSINDEX == 0) {
    gl_FragColor = premultiply(IMG_THIS_PIXEL(layer));
  } else {
    vec2 size = IMG_SIZE(layer);
    float zoom = scale * (width > 0.0 ? width * RENDERSIZE.x / size.x : 1.0);
    vec2 shown = max(floor(size * zoom + 0.5), 1.0);
    vec2 corner = floor(margin + align * (RENDERSIZE - 2.0 * margin - shown) + 0.5);
    vec2 at = gl_FragCoord.xy - corner;
    vec4 pixel = IMG_THIS_PIXEL(inputImage);
    if (at == clamp(at, vec2(0.0), shown))
      pixel = unpremultiply(over(opacity * average(at, size / shown), premultiply(pixel)));
    gl_FragColor = pixel;
  }
}
