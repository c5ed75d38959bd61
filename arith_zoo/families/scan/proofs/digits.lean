/-! ## Numbers as lists of digits, ones first -/

def value : List Nat → Nat
  | [] => 0
  | d :: ds => d + base * value ds

def digits (n : Nat) : List Nat :=
  if h : n < base then [n] else n % base :: digits (n / base)
decreasing_by simp only [base] at *; omega

def Digits (ds : List Nat) : Prop := ∀ d ∈ ds, d < base

theorem value_digits (n : Nat) : value (digits n) = n := by
  fun_induction digits n <;> simp_all [value, Nat.mod_add_div]

theorem digits_digits (n : Nat) : Digits (digits n) := by
  fun_induction digits n <;> simp_all [Digits, Nat.mod_lt _ (show 0 < base by decide)]

theorem digits_cons {d ds} : Digits (d :: ds) ↔ d < base ∧ Digits ds := by simp [Digits]

theorem value_lt {ds} (h : Digits ds) : value ds < base ^ ds.length := by
  induction ds with
  | nil => simp [value]
  | cons d ds ih =>
    have ⟨hd, hds⟩ := digits_cons.1 h
    have := ih hds
    simp only [value, List.length_cons, Nat.pow_succ, base] at *
    omega

theorem lt_pow {ds n} (h : Digits ds) (le : ds.length ≤ n) : value ds < base ^ n :=
  Nat.lt_of_lt_of_le (value_lt h) (Nat.pow_le_pow_right (by decide) le)

/-! ## The cell -/

def entry (row x y message : Nat) : Nat :=
  (((table.lookup row).getD []).lookup message).getD 0 / 10000 ^ (x * yDigits + y) % 10000

/-- The digit that the cell writes. -/
def writes (row x y message : Nat) : Nat := entry row x y message / 100

/-- The message that the cell passes on. -/
def passes (row x y message : Nat) : Nat := entry row x y message % 100

def states (row : Nat) : List (Nat × Int × Nat) := (reached.lookup row).getD []
