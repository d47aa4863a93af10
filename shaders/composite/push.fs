/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A transition in which the layer pushes the picture out, by whole pixels.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "layer", "TYPE": "image", "X_FILTER": "nearest", "DESCRIPTION": "What comes next."},
    {"NAME": "progress", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "0 gives the picture, and 1 the layer."},
    {"NAME": "toward", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3],
     "LABELS": ["left", "right", "up", "down"], "DESCRIPTION": "The way in which both move."}
  ]
}*/

void main() {
  vec2 way = vec2(int(toward == 1) - int(toward == 0), int(toward == 2) - int(toward == 3));
  vec2 at = (gl_FragCoord.xy - way * floor(progress * RENDERSIZE + 0.5)) / RENDERSIZE;
  bool inside = at == clamp(at, 0.0, 1.0);
  gl_FragColor = inside ? IMG_NORM_PIXEL(inputImage, at) : IMG_NORM_PIXEL(layer, at + way);
}
