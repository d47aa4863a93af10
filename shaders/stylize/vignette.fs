/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Darkens the corners.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.6, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the color reaches the corners."},
    {"NAME": "radius", "TYPE": "float", "DEFAULT": 0.4, "MIN": 0, "MAX": 0.99,
     "DESCRIPTION": "Where it starts, from 0 at the center to 1 in the corners."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The middle of the clear part."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "What the corners fade to."}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float away = length(isf_FragNormCoord - center) * sqrt(2.0);
  float cover = amount * color.a * smoothstep(radius, 1.0, away);
  gl_FragColor = vec4(mix(pixel.rgb, color.rgb, cover), pixel.a);
}
