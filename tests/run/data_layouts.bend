# Packed constructors and bare fields, unique and shared, as they are rebuilt, dropped and printed.
import Base

type Item is Data:
  Small{value: I32}
  Count{value: Nat}
  Flag{value: Bool}
  Wide{value: U64}
  Mixed{name: String, weight: F64, tag: U8, rest: Item}
  Swapped{weight: F64, name: String, rest: Item, tag: U8}

# Bits that would be a counted term, if they were taken for one.
def pointer_like() -> U64:
  12682136550675316744u64

def change(item: Item) -> Item:
  match item:
    case Small{value}: Count{3n}
    case Count{value}: Small{-7i32}
    case Flag{value}: Flag{Bool.not(value)}
    case Wide{value}: Wide{value + 1u64}
    case Mixed{name, weight, tag, rest}: Swapped{weight * -2.0f64, name, change(rest), tag}
    case Swapped{weight, name, rest, tag}: Mixed{name, weight, tag + 1u8, change(rest)}

def changes(times: Nat, item: Item) -> Item:
  match times:
    case 0n: item
    case 1n+p: changes(p, change(item))

def twice(+item: Item) -> List<Item>:
  [changes(1n, item), item, changes(2n, item)]

def main() -> List<Item>:
  List.concat(&1, Item, [
    twice(Mixed{"a", 1.5f64, 255u8, Wide{pointer_like()}}),
    twice(Small{-1i32}),
    twice(Flag{True{}})])

#|[Swapped{-3.0f64, "a", Wide{12682136550675316745u64}, 255u8}, Mixed{"a", 1.5f64, 255u8, Wide{12682136550675316744u64}}, Mixed{"a", -3.0f64, 0u8, Wide{12682136550675316746u64}}, Count{3n}, Small{-1i32}, Small{-7i32}, Flag{False{}}, Flag{True{}}, Flag{True{}}]
