// One side of the play area: a mesh of light, which shows only near the eye.

VARYING vec3 world;
uniform vec4 wall;  // the point of it that is nearest the eye, and the way that it runs
uniform vec4 span;  // from that point: its two ends, its bottom and its top
uniform vec4 tint;  // w: the distance from the eye at which it has faded out

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    vec2 spot = mix(span.xz, span.yw, corner * 0.5 + 0.5);
    world = vec3(wall.xy + wall.zw * spot.x, eye.z + spot.y);
    gl_Position = project(world);
}
#else
void main() {
    float along = world.x + world.y;
    vec2 mesh = vec2(along + world.z, along - world.z) / 8.0;
    vec2 blur = fwidth(mesh);
    vec2 lines = clamp((min(vec2(0.018), blur * 1.5) - abs(fract(mesh) - 0.5)) / blur + 0.5, 0.0, 1.0);
    float near = clamp(1.6 * (1.0 - distance(world, eye.xyz) / tint.w), 0.0, 1.0);
    float opacity = near * (0.1 + 0.6 * max(lines.x, lines.y));
    pixel = vec4(tint.rgb, 1.0) * opacity;
}
#endif
