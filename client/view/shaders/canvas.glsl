// Flat quads from the atlas, which may lean, turn, and fade from left to right.

VARYING vec2 spot;
VARYING vec4 tint;
VARYING vec4 inset;  // pixels from each edge

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 box;  // left, top, width, height
layout(location = 2) in vec4 region;
layout(location = 3) in vec4 colour;
layout(location = 4) in vec3 style;  // lean, turn, opacity at the right
uniform vec3 screen;  // width and height in units, pixels to a unit

void main() {
    vec2 half_size = box.zw * 0.5, share = corner * 0.5 + 0.5;
    // A plain shape grows by a pixel, in which its edge is smoothed.
    bool is_plain = region.x == region.z;
    vec2 point = corner * (half_size + (is_plain ? 1.0 / screen.z : 0.0));
    inset = is_plain ? vec4(half_size + point, half_size - point) * screen.z + 0.5 : vec4(1.0);
    point.x -= point.y * style.x;
    float c = cos(style.y), s = sin(style.y);
    point = box.xy + half_size + vec2(c * point.x - s * point.y, s * point.x + c * point.y);
    spot = mix(region.xy, region.zw, share);
    tint = vec4(colour.rgb, colour.a * mix(1.0, style.z, share.x));
    gl_Position = vec4((point / screen.xy * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D atlas;

void main() {
    vec2 nearest = clamp(min(inset.xy, inset.zw), 0.0, 1.0);
    pixel = texture(atlas, spot) * vec4(tint.rgb, 1.0) * (tint.a * nearest.x * nearest.y);
}
#endif
