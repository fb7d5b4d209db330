# Windows and sound. Programs that use them check, and `App.play` runs, but reaching one of the effects stops a run.

# A square of one colour, or four quarters.
type Image is Data:
  Pix{color: U32}
  Qua{tl: Image, tr: Image, bl: Image, br: Image}

type Event is Data:
  Key{code: U32, down: Bool}
  Mouse{x: U32, y: U32, button: U32, down: Bool}
  Move{x: U32, y: U32}
  Look{dx: F32, dy: F32}
  Scroll{x: U32, y: U32, dx: F32, dy: F32}
  Close{}

# How to draw a state, and how one frame's events change it. `None` ends the app.
type App<-S: Type> is Type:
  App{view: S -> Pair(S, Image), tick: List<Event> -> S -> IO(Maybe<S>)}

law Window:
  Type

law Window.open:
  for title: String
  for width: U32
  for height: U32
  IO(Result<&1, &1, U32 & String, Window>)

# Shows the image, and gives it back with the events since the last frame.
law Window.frame:
  for window: Window
  for image: Image
  IO(Window & Image & List<Event>)

law Window.set_title:
  for window: Window
  for title: String
  IO(Window)

# Captures or frees the pointer.
law Window.grab:
  for window: Window
  for on: Bool
  IO(Window)

law Window.close:
  for window: Window
  IO(Unit)

law Audio:
  Type

law Audio.open:
  for rate: U32
  IO(Result<&1, &1, U32 & String, Audio>)

law Audio.write:
  for audio: Audio
  for samples: List<&2, F32>
  IO(Audio & U32)

law Audio.close:
  for audio: Audio
  IO(Unit)

# Releases an image, as leaving it unused does.
def Image.sink(img: Image) -> Unit:
  Unit{}

# The same as `Image.sink`.
def Image.free(+k: Nat, img: Image) -> Unit:
  Image.sink(img)

# The same as `Image.sink`.
def Image.drop(img: Image) -> Unit:
  Image.sink(img)

def App.next(-S: Type, window: Window, rest: Window -> S -> IO(Unit), next: Maybe<S>) -> IO(Unit):
  match next:
    case None{}: Window.close(window)
    case Some{state}: rest(window, state)

def App.turn(
  -S: Type, shown: Window & Image & List<Event>, tick: List<Event> -> S -> IO(Maybe<S>), state: S,
  rest: Window -> S -> IO(Unit)
) -> IO(Unit):
  (window, _, events) = shown
  IO.bind(Maybe<S>, Unit, tick(events, state), next => App.next(S, window, rest, next))

def App.draw(
  -S: Type, window: Window, drawn: S & Image, tick: List<Event> -> S -> IO(Maybe<S>),
  rest: Window -> S -> IO(Unit)
) -> IO(Unit):
  (state, image) = drawn
  IO.bind(Window & Image & List<Event>, Unit, Window.frame(window, image), shown =>
    App.turn(S, shown, tick, state, rest))

# One frame: draws the state, applies the events, and goes on with `rest` unless the app has ended.
def App.step(-S: Type, app: App<S>, window: Window, state: S, rest: Window -> S -> IO(Unit)) -> IO(Unit):
  App{view, tick} = app
  App.draw(S, window, view(state), tick, rest)

# Runs at most `fuel` frames, then closes the window.
def App.loop(~S: Type, ~app: App<S>, fuel: Nat, window: Window, state: S) -> IO(Unit):
  match fuel:
    case 0n: Window.close(window)
    case 1n+p: App.step(S, app, window, state, w => s => App.loop(~S, ~app, p, w, s))

# Opens a window and runs the app in it.
def App.run(~S: Type, ~app: App<S>, title: String, width: U32, height: U32, state: S) -> IO(Unit):
  do IO<Unit>:
    window: Window <- IO.try(Window, Window.open(title, width, height))
    App.loop(~S, ~app, 4294967295n, window, state)

def App.more(-S: Type, rest: S -> IO(Maybe<S>), next: Maybe<S>) -> IO(Maybe<S>):
  match next:
    case None{}: IO.pure(Maybe<S>, None{})
    case Some{state}: rest(state)

def App.fold(-S: Type, app: App<S>, events: List<Event>, state: S, rest: S -> IO(Maybe<S>)) -> IO(Maybe<S>):
  App{_, tick} = app
  IO.bind(Maybe<S>, Maybe<S>, tick(events, state), next => App.more(S, rest, next))

# Feeds recorded frames of events to the app, with no window.
def App.play(~S: Type, ~app: App<S>, frames: List<List<Event>>, state: S) -> IO(Maybe<S>):
  match frames:
    case Nil{}: IO.pure(Maybe<S>, Some{state})
    case events <> later: App.fold(S, app, events, state, s => App.play(~S, ~app, later, s))
