package dev.walguard.domain.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.sessions.Hit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SearchQueryTest {
  private static Hit hit(String typed, String content) {
    return new SearchQuery(typed).hit(StoreFixture.message("m", "s", content));
  }

  /** The snippet, with its matches in brackets. */
  private static String marked(String typed, String content) {
    Hit hit = hit(typed, content);
    StringBuilder text = new StringBuilder(hit.snippet());
    for (int i = hit.matches().size() - 1; i >= 0; i--) {
      text.insert(hit.matches().get(i).end(), ']').insert(hit.matches().get(i).start(), '[');
    }
    return text.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Kyoto trip kyoto | "kyoto" "trip"
      "two words" more | "two words" "more"
      “two words”      | "two words"
      pre* "a b"*      | "pre"* "a b"*
      a OR b           | "a" "or" "b"
      a.b -c ?         | "a b" "c"
      "unclosed one    | "unclosed" "one"
      Crème 京都       | "creme" "京 都"
      """)
  void whatIsTypedBecomesPhrasesAndNothingElseIsSpecial(String typed, String expression) {
    assertThat(new SearchQuery(typed).expression()).contains(expression);
  }

  @Test
  void punctuationIsNotBlankButNoIndexHasIt() {
    assertThat(new SearchQuery("?!").blank()).isFalse();
    assertThat(new SearchQuery("?!").expression()).isEmpty();
    assertThat(new SearchQuery(" \t").blank()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      東京tower 2    | 東 京 tower 2
      go東京         | go 東 京
      ターーa        | タ ー ー a
      ไทย            | ไ ท ย
      한국           | 한 국
      ok👍👍yes      | ok 👍 👍 yes
      a©b→c          | a © b c
      ΟΔΌΣ οδός      | οδοσ οδοσ
      שָׁלוֹם           | שלום
      हिंदी में        | हिंदी में
      ﬁne Ａ１       | fine a1
      𐐀𐐁 x          | 𐐨𐐩 x
      """)
  void otherTextIsIndexedFoldedAndUnspacedScriptsByTheCharacter(String text, String words) {
    assertThat(SearchQuery.indexed(text)).contains(words);
  }

  @Test
  void plainLatinTextIsIndexedAsItIs() {
    assertThat(SearchQuery.indexed("Crème brûlée — “2”\n")).isEmpty();
  }

  @Test
  void colourCodesAreNoPartOfAWord() {
    assertThat(SearchQuery.indexed("\033[1;31merror\033[0m \033x [0m")).contains("error x 0m");
  }

  @ParameterizedTest
  @ValueSource(strings = {"한국", "café", "ガス"})
  void lettersSpelledInPartsAreTheSameLetters(String word) {
    String parts = java.text.Normalizer.normalize(word, java.text.Normalizer.Form.NFD);

    assertThat(marked(word, parts + "!")).isEqualTo("[" + parts + "]!");
  }

  @ParameterizedTest
  @ValueSource(ints = {0x1160, 0x11ff})
  void everyKoreanVowelAndFinalBelongsToItsSyllable(int part) {
    String syllable = "ᄀ" + Character.toString(part);

    assertThat(SearchQuery.indexed(syllable + "ᄀ")).contains(syllable + " ᄀ");
  }

  @ParameterizedTest
  @ValueSource(ints = {0x1f000, 0x1f02c, 0x1f3fb, 0x1faff})
  void anEmojiIsAWordEvenIfThisJavaDoesNotKnowIt(int emoji) {
    String text = Character.toString(emoji);

    assertThat(SearchQuery.indexed("a" + text + "b")).contains("a " + text + " b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      kyoto week  | A week in KYŌTO | true
      kyoto month | A week in Kyoto | false
      kyo         | A week in Kyoto | false
      kyo*        | A week in Kyoto | true
      yoto*       | A week in Kyoto | false
      "week in"   | A week in Kyoto | true
      "in week"   | A week in Kyoto | false
      "in ky"*    | A week in Kyoto | true
      "we in"*    | A week in Kyoto | false
      "a b c"     | a b             | false
      京都        | 東京都に        | true
      都京        | 東京都に        | false
      ->          | a->b            | true
      "- >"       | a - > b         | true
      ->          | a-b             | false
      """)
  void aScanFindsWhatHasEveryTerm(String typed, String content, boolean found) {
    assertThat(new SearchQuery(typed).matches(content)).isEqualTo(found);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      b a         | a, B and a | [a], [B] and [a]
      "b c" c     | a b-c d    | a [b-c] d
      caf*        | un Café    | un [Café]
      京 都       | 東京都     | 東[京][都]
      ->          | a -> b     | a [->] b
      ->          | -> b       | [->] b
      ->          | a b        | a b
      absent      | a b        | a b
      """)
  void aHitMarksItsMatchesInOrderWithoutOverlap(String typed, String content, String expected) {
    assertThat(marked(typed, content)).isEqualTo(expected);
  }

  @Test
  void aSnippetIsOneLine() {
    assertThat(marked("b", "a\nb\tc")).isEqualTo("a [b] c");
  }

  @Test
  void aLongTextIsCutAroundItsFirstMatch() {
    assertThat(marked("word", ".".repeat(100) + "word" + ".".repeat(116) + "word"))
        .isEqualTo("…" + ".".repeat(40) + "[word]" + ".".repeat(116) + "…");
  }

  @Test
  void aMatchThatRunsPastTheSnippetIsCutWithIt() {
    assertThat(marked("word", "word" + ".".repeat(154) + "word"))
        .isEqualTo("[word]" + ".".repeat(154) + "[wo]…");
  }

  @Test
  void aSnippetNeverSplitsASurrogatePair() {
    assertThat(marked("word", "😀".repeat(30) + " word" + "😀".repeat(70)))
        .isEqualTo("…" + "😀".repeat(20) + " [word]" + "😀".repeat(57) + "…");
  }
}
