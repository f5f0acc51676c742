// Looks up the colour map's sRGB colour at a place from 0 to 1.
uniform sampler2D colour_map;

vec3 mapped_colour(float place) {
  float count = float(textureSize(colour_map, 0).x);
  return textureLod(colour_map, vec2((clamp(place, 0.0, 1.0) * (count - 1.0) + 0.5) / count, 0.5), 0.0).rgb;
}
