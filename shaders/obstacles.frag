#version 330 core
// Spheres and planes as dim, lit surfaces, in sRGB. Space is the camera's, with the eye at the origin,
// looking along -z, and with the target at a distance of 1.
uniform vec2 size;
uniform float focal_length;  // In heights of the picture.
uniform int count;
// For a sphere, its centre and radius. For a plane, a point and 0; its normal and the width of a tile; and
// the direction of the tiles' rows.
uniform vec4 solids[48];
out vec4 colour;

const vec3 lamp = vec3(-0.42, 0.72, 0.55);
const vec3 slate = vec3(0.62, 0.72, 0.92);

// Its brightness, its depth, and the part of the pixel that it covers.
vec3 see_sphere(vec4 sphere, vec3 ray, float pixel) {
  float along = dot(sphere.xyz, ray);
  float miss = length(sphere.xyz - along * ray);
  float depth = along - sqrt(max(sphere.w * sphere.w - miss * miss, 0.0));
  vec3 normal = normalize(depth * ray - sphere.xyz);
  float rim = pow(clamp(1.0 + dot(normal, ray), 0.0, 1.0), 3.0);
  float gleam = pow(max(dot(reflect(ray, normal), lamp), 0.0), 40.0);
  float light = 0.05 + 0.24 * pow(0.5 + 0.5 * dot(normal, lamp), 3.0) + 0.1 * rim + 0.16 * gleam;
  return vec3(light, depth, depth > 0.0 ? clamp(0.5 + (sphere.w - miss) / (along * pixel), 0.0, 1.0) : 0.0);
}

// A grid that fades with the distance from the plane's point, and where its lines crowd.
vec3 see_plane(vec3 point, vec4 side, vec3 row, vec3 ray, float pixel) {
  float slant = dot(ray, side.xyz);
  float depth = dot(point, side.xyz) / slant;
  if (!(depth > 0.0 && depth < 1e4)) return vec3(0.0);
  vec3 offset = (depth * ray - point) / side.w;
  vec2 place = vec2(dot(offset, row), dot(offset, cross(side.xyz, row)));
  float blur = depth * pixel / side.w / sqrt(abs(slant));
  vec2 gap = abs(fract(place + 0.5) - 0.5);
  float line = (1.0 - smoothstep(0.0, 0.012 + 1.5 * blur, min(gap.x, gap.y))) / (1.0 + 25.0 * blur);
  return vec3((0.07 + 0.17 * line) * exp(-dot(place, place) / 50.0), depth, 1.0);
}

void main() {
  vec3 ray = normalize(vec3((gl_FragCoord.xy - size / 2.0) / size.y, -focal_length));
  float pixel = 1.0 / (size.y * focal_length);
  vec3 near = vec3(0.0, 1e9, 0.0);
  vec3 next = near;
  for (int k = 0; k < count; ++k) {
    vec4 place = solids[3 * k];
    vec3 seen = place.w > 0.0 ? see_sphere(place, ray, pixel)
                              : see_plane(place.xyz, solids[3 * k + 1], solids[3 * k + 2].xyz, ray, pixel);
    // A plane hides nothing from behind, as the nearer walls of a box would.
    if (seen.z == 0.0 || (place.w == 0.0 && dot(ray, solids[3 * k + 1].xyz) > 0.0)) continue;
    if (seen.y < near.y) {
      next = near;
      near = seen;
    } else if (seen.y < next.y) {
      next = seen;
    }
  }
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour = vec4(slate * mix(next.x * next.z, near.x, near.z) + dither * 0.9 / 255.0, 1.0);
}
