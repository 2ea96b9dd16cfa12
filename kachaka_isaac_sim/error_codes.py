"""Every error code that can occur. Positive ones are a real robot's; negative ones are ours."""

import enum
from typing import Literal, Self

from kachaka_isaac_sim.errors import KachakaSimError

FARTHEST_GOAL = 10_000.0  # m
LARGEST_ANGLE = 1000.0  # rad

Severity = Literal["Ignore", "Warn", "Error", "Bug", "Fatal"]


class ErrorCode(enum.IntEnum):
    severity: Severity
    title_en: str
    title_ja: str

    def __new__(cls, code: int, severity: Severity, title_en: str, title_ja: str) -> Self:
        member = int.__new__(cls, code)
        member._value_ = code
        member.severity, member.title_en, member.title_ja = severity, title_en, title_ja
        return member

    def entry(self) -> dict[str, int | str]:
        """As in the real robot's table of errors."""
        return {
            "code": int(self),
            "title": self.title_ja,
            "description": "",
            "title_en": self.title_en,
            "description_en": "",
            "error_type": self.severity,
            "ref_url": "",
        }

    CANCELLED = 10001, "Ignore", "The command was cancelled", "コマンドを中止しました"
    ENDED_BY_PAUSE = 10105, "Warn", "A pause ended the command", "一時停止により中断しました"
    ISSUED_IN_PAUSE = 10107, "Warn", "Commands do not run in a pause", "一時停止中は実行できません"
    UNKNOWN_SHELF = 10250, "Error", "No shelf has that id", "その家具は登録されていません"
    UNKNOWN_DESTINATION = 10251, "Error", "The shelf's destination is unknown", "運び先が不明です"
    UNKNOWN_LOCATION = 10253, "Error", "No location has that id", "その目的地は登録されていません"
    NEEDS_SHELF = 10254, "Error", "This needs a carried shelf", "先に家具を載せてください"
    ALREADY_CARRYING = 10255, "Error", "A shelf is docked already", "すでに家具を載せています"
    FATAL_FAULT = 10264, "Error", "A fault keeps the robot from moving", "故障のため動けません"
    SHELF_NOT_FOUND = 11005, "Error", "The shelf is not where it was left", "家具が見つかりません"
    CHARGING_WITH_SHELF = 11019, "Error", "No charging with a shelf", "家具ごとの充電はできません"
    SHELF_DOCKING_FAILED = 11103, "Error", "Could not dock the shelf", "家具を載せられませんでした"
    EXPORT_FAILED = 12117, "Error", "No export while moving", "移動中はマップを書き出せません"
    MANUAL_IN_PAUSE = 12401, "Warn", "No manual mode in a pause", "一時停止中は手動操作できません"
    NOT_IN_MANUAL = 13151, "Error", "Manual mode is off", "手動操作モードではありません"
    VOLUME_OUT_OF_RANGE = 13302, "Error", "The volume must be 0 to 10", "音量が範囲外です"
    SHELF_ON_CHARGER = 14605, "Error", "A shelf may not stand at the charger", "充電ドック上です"
    NO_SHELF_DOCKED = 14606, "Error", "No shelf is docked", "載せている家具がありません"
    HEAD_FIRST_FAILED = 15602, "Error", "Could not dock head first", "前向きに載せられません"
    UNREACHABLE = 19001, "Error", "There is no way to the destination", "目的地へ行けません"
    LIDAR_FAULT = 21004, "Fatal", "The LiDAR has failed; restart", "LiDAR の異常です"
    PAUSED = 21051, "Warn", "Kachaka is paused", "一時停止しています"
    STEP_DETECTED = 21052, "Error", "Step detected", "段差を検知しました"

    INVALID_REQUEST = -1, "Error", "A value is missing or out of range", "指定した値が不正です"
    TIME_LIMIT = -2, "Error", "The command ran past its time limit", "制限時間を超えました"
    QUEUE_FULL = -3, "Error", "Too many commands are waiting", "待機中のコマンドが多すぎます"
    NOT_LOCKED = -4, "Warn", "There is no lock to proceed from", "待機状態ではありません"
    PLACE_TAKEN = -5, "Error", "Something stands in that place", "その場所はふさがっています"
    CHARGER_DOCKING_FAILED = -6, "Error", "Could not dock the charger", "充電ドックに載れません"
    INTERNAL = -7, "Bug", "The simulator failed; see its log", "シミュレータの内部エラーです"
    UNKNOWN_ID = -8, "Error", "Nothing has that id", "その ID は登録されていません"
    BLOCKED = -9, "Error", "Something blocks the way", "障害物があって進めません"
    BAD_MAP = -10, "Error", "The map is damaged or cannot be built", "マップのデータが不正です"
    FOREIGN_MAP = (
        -11,
        "Error",
        "Only this simulator's exports can be imported: a real robot's format is private",
        "実機のエクスポート形式は非公開のため読み込めません",
    )
    TOO_LARGE = -12, "Error", "The data is over a size limit", "データが上限を超えています"
    STORAGE_FAILED = -13, "Error", "The data folder cannot be used", "データフォルダを使えません"
    NAV2_UNAVAILABLE = -14, "Error", "Nav2 does not answer", "Nav2 が応答しません"
    SHELF_TAKEN = -15, "Error", "Another robot has that shelf", "その家具は他のロボットが使用中です"
    WOULD_HIT = -16, "Error", "The sweep gate refused the move", "衝突するため移動しません"
    NO_MAP = -17, "Error", "No map is loaded", "マップが読み込まれていません"
    COLLISION = -18, "Error", "Stopped by a collision", "衝突したため停止しました"


class RobotError(KachakaSimError):
    """The robot refuses a request, or a command fails."""

    def __init__(
        self, code: ErrorCode, detail: str = "", place: tuple[float, float] | None = None
    ) -> None:
        """`place` is where on the map the trouble lies, if it lies somewhere."""
        super().__init__(f"{code.title_en}: {detail}" if detail else code.title_en)
        self.code, self.detail, self.place = code, detail, place


def require_within(name: str, value: float, lowest: float, highest: float) -> None:
    """NaN is within nothing."""
    if not lowest <= value <= highest:
        raise RobotError(
            ErrorCode.INVALID_REQUEST, f"{name} is {value}, not in {lowest:g} to {highest:g}"
        )


def validate_pose(x: float, y: float, yaw: float) -> None:
    require_within("x", x, -FARTHEST_GOAL, FARTHEST_GOAL)
    require_within("y", y, -FARTHEST_GOAL, FARTHEST_GOAL)
    require_within("yaw", yaw, -LARGEST_ANGLE, LARGEST_ANGLE)
