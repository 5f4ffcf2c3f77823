// Flames, smoke, beams and rings. Colours are premultiplied, so light and smoke share one pass.

VARYING vec2 spot;
flat VARYING vec4 tint;
flat VARYING float heat;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 place;  // w: radius
layout(location = 2) in vec4 axis;  // w: the lie
layout(location = 3) in vec4 colour;
layout(location = 4) in vec2 look;  // shape, and how much of it is light
const float STREAK = 1.0, FLAT = 2.0, SHAPES = 9.0;

void main() {
    vec3 centre = place.xyz, across, along;
    float radius = place.w;
    if (axis.w == STREAK) {
        centre += axis.xyz * corner.y;
        across = normalize(cross(axis.xyz, eye.xyz - centre));
        along = normalize(axis.xyz);
        radius = max(radius, dot(centre - eye.xyz, forward.xyz) * up.w * 0.004);
    } else if (axis.w == FLAT) {
        across = normalize(cross(axis.xyz, vec3(0.01, 1.0, 0.0)));
        along = cross(axis.xyz, across);
    } else {
        // Drawn nearer and smaller, it looks the same, and the ground does not slice it.
        float nearer = max(0.6, 1.0 - 1.2 * radius / distance(centre, eye.xyz));
        centre = mix(eye.xyz, centre, nearer);
        radius *= nearer;
        across = right.xyz * cos(axis.x) + up.xyz * sin(axis.x);
        along = up.xyz * cos(axis.x) - right.xyz * sin(axis.x);
    }
    spot = vec2((look.x + 0.5 + corner.x * 0.49) / SHAPES, 0.5 + corner.y * 0.49);
    tint = vec4(colour.rgb, 1.0 - look.y) * colour.a;
    heat = look.y * colour.a;
    gl_Position = project(centre + (across * corner.x + along * corner.y) * radius);
}
#else
uniform sampler2D sprites;  // cover, shading, white heat

void main() {
    vec3 shape = texture(sprites, spot).rgb;
    pixel = vec4(tint.rgb * shape.g + heat * shape.b, tint.a) * shape.r;
}
#endif
