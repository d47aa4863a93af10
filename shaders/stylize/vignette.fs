/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Darkens the corners.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.6, "MIN": 0, "MAX": 1},
    {"NAME": "radius", "TYPE": "float", "DEFAULT": 0.4, "MIN": 0, "MAX": 0.99},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1]},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 1]}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float away = length(isf_FragNormCoord - center) * sqrt(2.0);
  float cover = amount * color.a * smoothstep(radius, 1.0, away);
  gl_FragColor = vec4(mix(pixel.rgb, color.rgb, cover), pixel.a);
}
