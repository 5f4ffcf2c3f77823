// Faceted models, lit at their corners. A define chooses how they are placed.

VARYING vec3 colour;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 paint;
layout(location = 3) in float bone;

vec2 turned(vec2 point, float angle) {
    float c = cos(angle), s = sin(angle);
    return vec2(c * point.x - s * point.y, s * point.x + c * point.y);
}

vec3 hazed(vec3 lit, vec3 world, float share) {
    vec4 haze = haze_at(world);
    return mix(lit, haze.rgb, haze.a * share);
}

#if defined(PLAYER)
layout(location = 4) in vec4 place;  // of the feet; w: scale
layout(location = 5) in vec4 attitude;  // yaw, pitch, lean, bank
layout(location = 6) in vec4 legs;  // left and right hip, left and right knee
layout(location = 7) in vec2 livery;  // team, shimmer
const float HIP = 1.15, KNEE = 0.62, SHOULDER = 1.76;
const float AIM = 1.0, LEFT_THIGH = 2.0, LEFT_SHIN = 4.0;

void main() {
    vec3 point = position, facing = normal;
    bool is_leg = bone >= LEFT_THIGH, is_right = mod(bone, 2.0) > 0.5;
    float knee = bone >= LEFT_SHIN ? (is_right ? legs.w : legs.z) : 0.0;
    float outer = bone == AIM ? attitude.y + attitude.z : knee;
    float inner = is_leg ? (is_right ? legs.y : legs.x) : -attitude.z;
    vec2 joint = vec2(0.0, is_leg ? KNEE : SHOULDER), hip = vec2(0.0, HIP);
    point.xz = turned(turned(point.xz - joint, outer) + joint - hip, inner) + hip;
    facing.xz = turned(facing.xz, outer + inner);
    point.yz = turned(point.yz - hip, attitude.w) + hip;
    facing.yz = turned(facing.yz, attitude.w);
    point.xy = turned(point.xy, attitude.x);
    facing.xy = turned(facing.xy, attitude.x);
    vec3 world = place.xyz + point * place.w, team = team_colours[int(livery.x)].rgb;
    vec3 lit = shade_paint(paint, team, facing, normalize(eye.xyz - world));
    colour = hazed(mix(lit, team + 0.5, livery.y), world, 0.45);
    gl_Position = project(world);
}

#elif defined(IN_HAND)
uniform vec3 grip;  // ahead, left and above the eye
uniform vec4 pose;  // yaw, pitch, spin of the barrels, charge
uniform float team;
const float SPINNING = 6.0, BARREL_HEIGHT = 0.1, HALF_HEIGHT = 0.52;

void main() {
    vec3 point = position, facing = normal;
    float spin = bone == SPINNING ? pose.z : 0.0;
    point.yz = turned(point.yz - vec2(0.0, BARREL_HEIGHT), spin) + vec2(0.0, BARREL_HEIGHT);
    facing.yz = turned(facing.yz, spin);
    point.xz = turned(point.xz, pose.y);
    facing.xz = turned(facing.xz, pose.y);
    point.xy = turned(point.xy, pose.x);
    facing.xy = turned(facing.xy, pose.x);
    point += grip;
    mat3 axes = mat3(forward.xyz, -right.xyz, up.xyz);
    colour = shade_paint(paint, team_colours[int(team)].rgb, axes * facing, -normalize(axes * point));
    colour *= paint.w == 2.0 ? 0.35 + 0.65 * pose.w : clamp(0.86 + position.z * 1.1, 0.62, 1.04);
    // It has a lens of its own, and the nearest sliver of depth, so that it never enters a wall.
    vec2 across = vec2(-point.y * up.w / right.w, point.z) / HALF_HEIGHT;
    gl_Position = vec4(across, -0.95 * point.x - 0.005, point.x);
}

#elif defined(FLAG)
layout(location = 4) in vec4 place;  // w: scale
layout(location = 5) in vec2 wind;  // the way that it streams, and the team

void main() {
    vec3 point = position, facing = normal;
    float phase = point.x * 3.4 + point.z * 1.3 - eye.w * 6.5, loose = bone * point.x;
    point.y += sin(phase) * 0.14 * loose;
    point.z -= (0.06 + 0.03 * cos(phase)) * loose * loose;
    point.xy = turned(point.xy, wind.x);
    facing.xy = turned(facing.xy, wind.x);
    vec3 world = place.xyz + point * place.w, team = team_colours[int(wind.y)].rgb;
    colour = shade_paint(paint, team, facing, normalize(eye.xyz - world));
    colour *= 1.0 + bone * (0.17 * cos(phase) - 0.2);
    gl_Position = project(world);
}

#elif defined(TUFTS)
// One tile of tufts and stones repeats around the eye. `normal` holds each one's spot in the tile.
uniform sampler2D heights;
uniform sampler2D markings;
uniform float tile;

float height_at(vec2 spot) {
    vec2 cell = clamp(spot, vec2(0.0), map.xy - 0.01) / CELL, part = fract(cell);
    ivec2 corner = ivec2(cell), between = part.x >= part.y ? ivec2(1, 0) : ivec2(0, 1);
    float first = texelFetch(heights, corner, 0).r, middle = texelFetch(heights, corner + between, 0).r;
    float last = texelFetch(heights, corner + 1, 0).r;
    return first + (middle - first) * max(part.x, part.y) + (last - middle) * min(part.x, part.y);
}

void main() {
    vec2 spot = (floor(eye.xy / tile - normal.xy + 0.5) + normal.xy) * tile;
    vec3 marks = textureLod(markings, spot / map.xy, 0.0).rgb;
    float size = (1.0 - smoothstep(0.36, 0.5, length(spot - eye.xy) / tile)) * step(marks.b, 0.3);
    vec3 world = vec3(spot + position.xy * size, position.z * size);
    world.z += height_at(world.xy);
    world.x += bone * position.z * 0.18 * sin(eye.w * 2.0 + spot.x * 0.3);
    colour = paint.rgb * (shade_colour.rgb + sun_colour.rgb * normal.z * marks.r);
    gl_Position = project(world);
}

#else
void main() {
    vec3 lit = paint.w > 1.5 ? paint.rgb + 0.16 : paint.rgb * light_on(normal, 1.0);
    colour = hazed(lit, position, 1.0);
    gl_Position = project(position);
}
#endif

#else
void main() { pixel = vec4(colour, 1.0); }
#endif
