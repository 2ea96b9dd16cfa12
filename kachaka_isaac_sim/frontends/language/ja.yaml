# Written by a model. In a phrase, {n…} stands for a number, {s…} for a name that stays as it is,
# and {t…} for words that are translated in turn. The first phrase that fits is taken.

# The viewer's controls
Controls: 操作
Commands: コマンド
Click the floor to send the robot there, or a thing to choose it.: 床をクリックするとロボットが向かいます。物をクリックすると選択します。
Location: 目的地
Go: 移動
Home: 充電へ
Cancel: 中止
Shelf: 家具
Deliver: 運ぶ
Return: 片付ける
Dock: 載せる
Undock: 降ろす
Add to queue: 順番を待つ
Robot: ロボット
Safety: 安全
Stop: 停止
Power button: 電源ボタン
Restart: 再起動
Front stop: 前方停止
Front torch: 前のライト
Back torch: 後ろのライト
Simulation: シミュレーション
Pause: 一時停止
Speed: 速度
Nav2 runs on the wall clock, so the speed is fixed.: Nav2 は実時間で動くため、速度は変えられません。
Door: ドア
Hold open: 開けておく
Lift: エレベーター
Call lift: 呼ぶ
Feeder: 供給
Start: 開始
Stop feeding: 供給を止める
Exits: 出口
Empty all: すべて空にする
World: ワールド
Reset: リセット
Drive by hand: 手動操作
Hold a button, an arrow key, or W, A, S or D.: ボタン、矢印キー、または W・A・S・D を押し続けます。
Forward: 前進
Turn left: 左旋回
Turn right: 右旋回
Backward: 後退
Faults: 障害
Fault: 障害
Cause: 起こす
Clear all: すべて解除
Camera: カメラ
No picture: 映像なし
View: 表示
Level: 階
Follow robot: ロボットを追う
Names: 名前
Sorting cell: 仕分けセル
Close-up: 拡大
Line: ライン
Sorted: 仕分け
Lost: 紛失

# The viewer's status
Time: 時刻
Battery: バッテリー
Pose: 位置と向き
Carrying: 運搬中
Queue: 待ち
Errors: エラー
Last result: 直前の結果
Refused: 拒否
Collision: 衝突
Held: 制限
Done once: 発生済み
To come: 発生待ち
Chosen: 選択中
Note: 注意
Idle: 待機中
Charging: 充電中
Manual mode: 手動操作中
Stopped until the power button is pressed: 電源ボタンが押されるまで停止します
Stuck in a drop; it needs a reset: 段差に落ちて動けません。リセットが必要です
A step is ahead, so it will not drive forward. Back away.: 前方に段差があるため前進しません。後退してください。
none: なし
nothing: なし
empty: なし
done: 完了
a person: 人
a shelf: 家具
a robot: ロボット
a door: ドア
a box: 箱
a parcel: 荷物
a charger: 充電ドック
furniture: 什器
Dock the shelf ahead: 前方の家具を載せる
Return to the charger: 充電ドックへ戻る
Leave the charger: 充電ドックを離れる
Localise: 自己位置を推定する
Return the shelf: 家具を片付ける
Undock the shelf: 家具を降ろす

# The replay
Replay: 再生
Play: 再生
Events: イベント
Failures only: 失敗のみ
Playing: 再生中
Paused: 一時停止中

# The reports
passed: 成功
failed: 失敗
timed out: 時間切れ
crashed: 異常終了
not run: 未実行
failure: 失敗
When: 時刻
Where: 場所
Against: 相手
Aimed: 起こした障害
Same cause: 同じ原因
Run it again: 再実行
Where it crashed: 異常終了した行
Where it hung: 止まった行
Where the command was started: コマンドを送った行
To watch it: 再生するには
run this in the report's folder: レポートのフォルダで実行します
All problems: すべての問題
Distance: 走行距離
Least clearance: 最小の間隔
Collisions: 衝突
Energy: 消費電力量
Log, for kachaka-sim replay: ログ（kachaka-sim replay 用）
MCAP, for Foxglove: MCAP（Foxglove 用）
Timeline: タイムライン
What was tried: 試したこと
Runs: 実行回数
"never: no run had a moment for it": 起こせるタイミングがありませんでした
Moments: タイミング
the failure: 失敗した場所
wall: 壁
door: ドア
charger: 充電ドック
shelf: 家具
person: 人
Robots: 台数
robots: 台数
Ordered: 注文
Delivered: 配送済み
Median wait: 待ち時間の中央値
median: 中央値
95th percentile: 95 パーセンタイル
Busy: 稼働率
target: 目標
The bars span the seeds.: 縦棒はシード間のばらつきです。
The line under a bar is that robot's battery.: 帯の下の線はバッテリー残量です。
Means over the seeds. A wait runs from the order to the shelf's arrival, so: シードの平均です。待ち時間は注文から家具の到着までで、
only delivered orders have one.: 配送済みの注文だけが対象です。
Give a target_wait, and this names the smallest fleet that meets it.: target_wait を指定すると、それを満たす最小の台数を示します。
delivering: 配送中
dwelling: 受け渡し中
returning: 片付け中
going home: 帰還中
recharging: 充電中
idle: 待機中
the run with no fault did not pass: 障害なしの実行が失敗しました

# Phrases with blanks, the widest first
"At {n} s, with {s} at ({n1}, {n2}), on {s2}, {t}.": "{n} 秒、{s} は {s2} ({n1}, {n2}) にいて、{t}。"
"At {n} s, with {s} at ({n1}, {n2}), {n3} m from {s2}, {t}.": "{n} 秒、{s} は {s2} から {n3} m の ({n1}, {n2}) にいて、{t}。"
"At {n} s, with {s} at ({n1}, {n2}), {t}.": "{n} 秒、{s} は ({n1}, {n2}) にいて、{t}。"
"Of the fleets tried, the smallest to bring 95 % of the orders within {s} has {t}.": "注文の 95 % を {s} 以内に届けられる最小の台数は、試した中では {t}です。"
"No fleet of up to {t} managed to bring 95 % of the orders within {s}.": "{t}まででは、注文の 95 % を {s} 以内に届けられませんでした。"
"{t}, with each of {n} seeds": "{t}（{n} 個のシードすべて）"
"Scenarios: {t}": "シナリオ: {t}"
"Explored: no findings in {n} runs": "探索: {n} 回の実行で不具合なし"
"Explored: {n1} finding in {n} runs": "探索: {n} 回の実行で不具合 {n1} 件"
"Explored: {n1} findings in {n} runs": "探索: {n} 回の実行で不具合 {n1} 件"
"Explored: {t}": "探索: {t}"
"{s}: how many robots?": "{s}: 何台必要か"
"{s}: passed": "{s}: 成功"
"{s}: failed": "{s}: 失敗"
"{s}: timed out": "{s}: 時間切れ"
"{s}: crashed": "{s}: 異常終了"
"A day with {t}": "{t}の一日"
"{n} robots": "{n} 台"
"{n} robot": "{n} 台"
"{n} passed": "成功 {n}"
"{n} failed": "失敗 {n}"
"{n} passed, {t}": "成功 {n}、{t}"
"{n} failed, {t}": "失敗 {n}、{t}"
"{n} earlier lines": "前の {n} 行"
"{n} later lines": "後の {n} 行"
"seed {n}, {n2} simulated s": "シード {n}、シミュレーション時間 {n2} 秒"
"seed {n}, fleet of {n1}, {n2} simulated s": "シード {n}、{n1} 台、シミュレーション時間 {n2} 秒"
"seed {n}": "シード {n}"
"robots waited on their way: {n} s in all": "ロボットが途中で待った場所（合計 {n} 秒）"
"As it stood at {n} s. The map is {n2} m wide.": "{n} 秒時点の様子です。地図の幅は {n2} m です。"
"Clear all cannot undo {s}; Reset does.": "{s} は解除では元に戻りません。リセットしてください。"
"{t} ({n})": "{t} ({n})"
"Failed: {t}": "失敗: {t}"
"{t}, yet the program ended with status 0": "{t}。それでもプログラムは終了コード 0 で終わりました"
"{n} more runs, with {s1}; at {s2}": "ほかに {n} 回（{s1}、{s2}）"
"{s} and its way": "{s} とその経路"
"{s} from the start": "最初から {s}"
"{s} started as {s2}": "{s} を開始（{s2}）"
"{s} succeeded": "{s} が成功"
"({n1}, {n2}), on {s}": "({n1}, {n2})、{s}"
"({n1}, {n2}), {n} m from {s}": "({n1}, {n2})、{s} から {n} m"
"{t1}; {t2}": "{t1}; {t2}"
"{s} failed with {n}: {t}": "{s} が {n} で失敗しました（{t}）"
"{s1} was never delivered to {s2}": "{s1} は {s2} に届きませんでした"
"{s} is not charging": "{s} は充電していません"
"the program crashed at line {n} of {s1} with {s2}": "プログラムが {s1} の {n} 行目で異常終了しました（{s2}）"
"{t}, which must not happen": "{t}（起きてはならないことです）"
"with {s} at ({n1}, {n2}), at {n} s": "{s} と ({n1}, {n2}) で、{n} 秒"
"{t1}: {t2}": "{t1}: {t2}"
"Deliver {s1} to {s2}": "{s1} を {s2} へ運ぶ"
"Return {s}": "{s} を片付ける"
"Undock {s}": "{s} を降ろす"
"Go to {s}": "{s} へ移動"
"Wait for {n} s": "{n} 秒待つ"
"Move {n} m forward": "{n} m 前進"
"Move {n} m back": "{n} m 後退"
"Turn {n}° left": "左へ {n}° 旋回"
"Turn {n}° right": "右へ {n}° 旋回"
"Say “{s}”": "「{s}」と話す"
"{n} %, charging": "{n} %、充電中"
"and {n} more": "ほか {n} 件"
