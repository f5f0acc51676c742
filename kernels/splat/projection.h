// Projects positions in device units to pixels.
//
// eye.w is the distance to the point looked at. right.w and up.w are the image's centre, and forward.w is the
// focal length in pixels, which is negative for an orthographic view.

// Returns the pixel in xy, and in z the pixels that a unit of length covers there. w is the fraction of its
// light that a particle keeps, which falls to 0 as it nears the eye.
static inline float4 project(float3 position, float4 eye, float4 right, float4 up, float4 forward) {
  const float3 offset = position - eye.xyz;
  const float depth = forward.w < 0 ? eye.w : dot(offset, forward.xyz);
  const float zoom = fabs(forward.w) / depth;
  return (float4)(right.w + dot(offset, right.xyz) * zoom, up.w + dot(offset, up.xyz) * zoom, zoom,
                  clamp((depth / eye.w - 0.02F) * 6, 0.0F, 1.0F));
}

// Moves a position to its image that is nearest to the point looked at, and returns whether it then lies in
// the slab about that point. bounds.x is the side of a periodic box and bounds.y the slab's depth, or 0 where
// there is none.
static inline bool bring_into_view(float3* position, float4 eye, float4 forward, float2 bounds) {
  const float3 target = eye.xyz + forward.xyz * eye.w;
  if (bounds.x > 0) *position -= bounds.x * rint((*position - target) / bounds.x);
  return bounds.y == 0 || 2 * fabs(dot(*position - target, forward.xyz)) <= bounds.y;
}
