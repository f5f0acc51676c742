#version 330 core
// Spheres and planes as dim, lit surfaces, in sRGB. Space is the camera's, with the eye at the origin,
// looking along -z, and with the target at a distance of 1.
uniform vec2 size;
uniform float focal_length;  // It is in heights of the picture.
uniform int count;
// Each obstacle has three entries. A sphere uses the first, for its centre and radius. A plane has a point
// and 0; then its normal and the width of a tile; then the direction of the tiles' rows.
uniform vec4 solids[48];
out vec4 colour;

const vec3 light_direction = vec3(-0.42, 0.72, 0.55);
const vec3 surface_colour = vec3(0.62, 0.72, 0.92);

// Returns the sphere's brightness and depth along the ray, and the fraction of the pixel that it covers.
vec3 shade_sphere(vec4 sphere, vec3 ray, float pixel) {
  float along = dot(sphere.xyz, ray);
  float miss = length(sphere.xyz - along * ray);
  float depth = along - sqrt(max(sphere.w * sphere.w - miss * miss, 0.0));
  vec3 normal = normalize(depth * ray - sphere.xyz);
  float rim = pow(clamp(1.0 + dot(normal, ray), 0.0, 1.0), 3.0);
  float specular = pow(max(dot(reflect(ray, normal), light_direction), 0.0), 40.0);
  float light =
      0.05 + 0.24 * pow(0.5 + 0.5 * dot(normal, light_direction), 3.0) + 0.1 * rim + 0.16 * specular;
  return vec3(light, depth, depth > 0.0 ? clamp(0.5 + (sphere.w - miss) / (along * pixel), 0.0, 1.0) : 0.0);
}

// Returns the same for a plane. It is a grid that fades with distance from the plane's point, and where its
// lines crowd.
vec3 shade_plane(vec3 point, vec4 side, vec3 row, vec3 ray, float pixel) {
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
    vec3 hit = place.w > 0.0 ? shade_sphere(place, ray, pixel)
                             : shade_plane(place.xyz, solids[3 * k + 1], solids[3 * k + 2].xyz, ray, pixel);
    // A plane is invisible from behind, or the nearer walls of a box would hide its inside.
    if (hit.z == 0.0 || (place.w == 0.0 && dot(ray, solids[3 * k + 1].xyz) > 0.0)) continue;
    if (hit.y < near.y) {
      next = near;
      near = hit;
    } else if (hit.y < next.y) {
      next = hit;
    }
  }
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour = vec4(surface_colour * mix(next.x * next.z, near.x, near.z) + dither * 0.9 / 255.0, 1.0);
}
