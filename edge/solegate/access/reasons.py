"""Why a door decided as it did. The values are what a verdict carries."""

from enum import StrEnum


class Reason(StrEnum):
    # Admitted
    IDENTIFIED = "identified"
    VERIFIED = "verified"
    WRISTBAND = "wristband"
    LEAVING = "leaving"

    # Not known
    NO_MATCH = "no_match"
    AMBIGUOUS = "ambiguous"
    UNKNOWN_WRISTBAND = "unknown_wristband"

    # Known, and may not enter
    BLOCKED_WRISTBAND = "blocked_wristband"
    NO_PASS = "no_pass"
    EXPIRED = "expired"
    NOT_YET_VALID = "not_yet_valid"
    WRONG_DOOR = "wrong_door"
    WRONG_ZONE = "wrong_zone"
    OUTSIDE_HOURS = "outside_hours"
    TIME_IS_UP = "time_is_up"
    NO_VISITS_LEFT = "no_visits_left"
    SUSPENDED = "suspended"
    RELEASE_PENDING = "release_pending"
    NO_CARD = "no_card"
    # The zone does not take them now
    ZONE_CLOSED = "zone_closed"
    ZONE_RESERVED = "zone_reserved"
    ZONE_FULL = "zone_full"
    ALREADY_INSIDE = "already_inside"

    # The door is closed to everyone
    LOCKDOWN = "lockdown"
    CATCHING_UP = "catching_up"
    DAMAGED_STORE = "damaged_store"
    UNSTORED_ORDER = "unstored_order"
    UNREADABLE_RULES = "unreadable_rules"
    CONTROLLER_AWAY = "controller_away"

    # The door cannot tell
    NO_CLOCK = "no_clock"
    NO_RULES = "no_rules"
    NO_MODEL = "no_model"
    SIMULATED_MODEL = "simulated_model"
    SCANNER_FAULT = "scanner_fault"
    STALE = "stale"
    TAP_FIRST = "tap_first"

    # A claim or an order that was not taken, which gives no verdict
    NOT_ENROLLED = "not_enrolled"
    BACKING_OFF = "backing_off"
    NO_RELAY = "no_relay"

    # A bad stride
    PARTIAL = "partial"
    OFF_MAT = "off_mat"
    SHORT_STEPS = "short_steps"
    TWO_PEOPLE = "two_people"
    STANDING = "standing"
    FOOTWEAR = "footwear"
    WALKING_STICK = "walking_stick"
    SMALL_CHILD = "small_child"
    WHEELS = "wheels"
    OVERLOAD = "overload"
    GAP = "gap"
    SENSOR_FAULT = "sensor_fault"
    UNFAMILIAR = "unfamiliar"

    # A bad scan
    EMPTY_BED = "empty_bed"
    HALF_FOOT = "half_foot"
    HAND = "hand"
    SHOE = "shoe"
    SOCK = "sock"
    NOT_A_FOOT = "not_a_foot"
    OVEREXPOSED = "overexposed"
